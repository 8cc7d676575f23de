"""Read the LLDP neighbours of many devices, each list under its device's name, and join both ends of each link."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import PurePosixPath

from fabric.formats.text import decode_or_empty
from fabric.formats.wirings.lldp_lists import SIGNS, Lines, Neighbour, lists_in
from fabric.model.errors import FileError, quote
from fabric.model.findings import Finding
from fabric.model.units import count
from fabric.planning.audit.built import ImportedFabric, ListedLink, Listing, Port, natural_key
from fabric.planning.audit.listing import fabric_of_listing

_HOST = r"([A-Za-z0-9][\w.-]{0,252})"
_FILE_HEADER = re.compile(r"==> (.{1,1000}) <==")
# A shell's prompt, a title such as "# leaf01" or "=== leaf01 ===", and Ansible's heading.
_HEADER = re.compile(
    rf"\[?[\w.-]+@{_HOST}[: ][^$#\n]{{0,200}}[$#](?: .*)?|{_HOST}# ?show .*|{_HOST} \| \w+ \| rc=\d+ >>"
    rf"|[#=*-]{{1,80}} *(?:(?:[Hh]ost|[Ss]witch):? +)?{_HOST}:?(?: +[#=*-]+)?|\[{_HOST}\]|{_HOST}:"
)
_TITLE = re.compile(r"([A-Za-z][\w.-]{0,250}[0-9][\w.-]{0,250})")
_PREFIX = re.compile(rf"{_HOST}:(?: |$)")
_NOT_HOSTS = {"Chassis", "Port", "VLAN", "Inventory", "LLDP-MED", "TLVs"}
_FILE_WORDS = re.compile(r"[._-]?(?:lldp(?:ctl|cli)?|neighbou?rs?)|\.(?:json0?|txt|log|out|kv)$", re.I)
_MAC = re.compile(r"[0-9a-f]{2}(?:[:-][0-9a-f]{2}){5}|[0-9a-f]{4}(?:\.[0-9a-f]{4}){2}", re.IGNORECASE)
_INTERFACE = re.compile(r"[A-Za-z][\w./:-]{0,63}")
_UNNAMED = (
    "nothing says which switch these neighbours are of. Name each file after its switch, "
    "or put a line such as '# leaf-01' before each list."
)


def _plain_spaces(text: str) -> str:
    """Mail and chat programs keep a table's columns with no-break spaces."""
    return text.replace("\u00a0", " ")


def recognises(start: str) -> bool:
    return SIGNS.search(_plain_spaces(start)) is not None


def is_lldp(data: bytes) -> bool:
    return recognises(data[:100_000].replace(b"\0", b"").decode(errors="replace"))


def joined(files: Mapping[str, bytes], most_mbyte: int) -> bytes:
    """Several files as `tail -n +1` prints them, each under its name."""
    if sum(map(len, files.values())) > most_mbyte * 2**20:
        raise FileError(f"The files are larger than {most_mbyte} MB together, the most that is read.")
    parts = []
    for name, data in files.items():
        try:
            parts.append(f"==> {' '.join(name.split())} <==\n{decode_or_empty(data, most_mbyte)}\n")
        except FileError as error:
            raise FileError(f"{quote(name)}: {error}") from None
    return "".join(parts).encode(errors="replace")


def read(text: str) -> ImportedFabric:
    lists: dict[str, list[Neighbour]] = {}
    for host, neighbours in _lists(text):
        known = lists.setdefault(_short(host), [])
        known += (each._replace(name=_short(each.name)) for each in neighbours)
    spelling = {name.casefold(): name for name in [*(each.name for own in lists.values() for each in own), *lists]}
    merged = defaultdict[str, list[Neighbour]](list)
    for host, own in lists.items():
        merged[spelling[host.casefold()]] += (each._replace(name=spelling[each.name.casefold()]) for each in own)
    links, findings = _links(merged)
    return fabric_of_listing(Listing(tuple(links), frozenset(merged)), "LLDP neighbours", findings)


def _short(host: str) -> str:
    """Drop the domain from a host's name."""
    return host if _MAC.fullmatch(host) or not host[:1].isalpha() else host.partition(".")[0]


def _host_of_file(path: str) -> str:
    """`leaf01.json`, `lldp-leaf01.txt` and `leaf01/lldp.json` are all of leaf01."""
    names = (
        _FILE_WORDS.sub("", part).strip("._-") for part in reversed(PurePosixPath(path.replace("\\", "/")).parts[-2:])
    )
    return next(filter(None, names), "")


def _lists(text: str) -> Iterator[tuple[str, list[Neighbour]]]:
    lines = re.split(r"\r\n?|\n", _plain_spaces(text))
    starts = [(at, found[1]) for at, line in enumerate(lines) if (found := _FILE_HEADER.fullmatch(line.strip()))]
    ends = [at for at, _ in starts] + [len(lines)]
    for (at, path), end in zip([(-1, ""), *starts], ends, strict=True):
        try:
            yield from _in_file(_host_of_file(path), lines[at + 1 : end])
        except FileError as error:
            raise FileError(f"{quote(path)}: {error}" if path and len(starts) > 1 else str(error)) from None


def _in_file(host: str, lines: list[str]) -> Iterator[tuple[str, list[Neighbour]]]:
    """The lists of one file. `host` is whose it is by its name."""
    filled = [line for line in lines if line.strip()]
    for name, part in _parts(host, lines, is_prefixed=all(map(_PREFIX.match, filled))):
        for key, neighbours in lists_in(part).items():
            if not (key or name):
                raise FileError(f"Line {part.first:,}: {_UNNAMED}")
            yield key or name, neighbours


def _parts(host: str, lines: list[str], *, is_prefixed: bool) -> list[tuple[str, Lines]]:
    """pdsh and clush put the name before every line, and others once above them."""
    if is_prefixed:
        by_host: dict[str, Lines] = {}
        for number, line in enumerate(lines, start=1):
            if found := _PREFIX.match(line):
                by_host.setdefault(found[1], Lines(number, [])).texts.append(line[found.end() :])
        return list(by_host.items())
    parts = [(host, Lines(1, []))]
    for number, line in enumerate(map(str.rstrip, lines), start=1):
        found = _HEADER.fullmatch(line) or _TITLE.fullmatch(line)
        if found and (name := next(filter(None, found.groups()))) not in _NOT_HOSTS:
            parts.append((name, Lines(number + 1, [])))
        else:
            parts[-1][1].texts.append(line)
    return parts


def _far_port(heard: Neighbour, own_ports: set[str] | None) -> Port:
    """lldpd sends a MAC address as a port's id and SONiC an alias, and both put its name in the description."""
    words = (heard.port, heard.description)
    if own_ports is not None and (name := next((word for word in words if word in own_ports), None)):
        return Port(heard.name, name)
    name = next((word for word in words if _INTERFACE.fullmatch(word) and not _MAC.fullmatch(word)), None)
    return Port(heard.name, name) if name else Port(heard.name, heard.port, is_named=not _MAC.fullmatch(heard.port))


def _links(lists: Mapping[str, list[Neighbour]]) -> tuple[list[ListedLink], list[Finding]]:
    """Each link once. Of several neighbours on a port, one that lists the port back wins, then one with a name."""
    own_ports = {host: {each.interface for each in own} for host, own in lists.items()}
    heard = {
        (Port(host, each.interface), _far_port(each, own_ports.get(each.name))): each.gbit_s
        for host, own in lists.items()
        for each in own
    }
    # Two devices that list each other under names that neither uses itself are paired in order.
    unclear = defaultdict[tuple[str, str], list[tuple[Port, Port]]](list)
    named = {far for _, far in heard if far.interface in own_ports.get(far.device, ())}
    for near, far in sorted(heard, key=lambda pair: natural_key(pair[0].interface)):
        if far.device in lists and far not in named and near not in named:
            unclear[near.device, far.device].append((near, far))
    pairs = dict(heard)
    for (one, other), own in unclear.items():
        for (near, far), (back, _) in zip(own, unclear.get((other, one), []) * (one != other), strict=False):
            pairs[near, back] = pairs.pop((near, far))

    def rank(pair: tuple[Port, Port]) -> tuple[bool, ...]:
        far = pair[1]
        return pair[::-1] not in pairs, far not in named, bool(_MAC.fullmatch(far.device)), not far.is_named

    peers, links, crowded = dict[Port, Port](), [], []
    for near, far in sorted(pairs, key=lambda pair: (rank(pair), pair)):
        # One MAC address may stand for several ports of a bond.
        is_shared = far in peers and not far.is_named
        end = far._replace(interface=f"{far.interface} at {near.device} {near.interface}") if is_shared else far
        if near not in peers and end not in peers and near != end:
            peers[near], peers[end] = end, near
            speeds = filter(None, (pairs[near, far], pairs.get((far, near))))
            links.append(ListedLink(near, end, min(speeds, default=0)))
        elif near not in peers or peers[near].device != far.device:
            crowded.append(near)
    if not crowded:
        return links, []
    what = (
        f"Left out {count(len(crowded), 'neighbour')} that another contradicts, such as one on "
        f"{quote(f'{crowded[0].device} {crowded[0].interface}')}. A port hears several after a cable is moved, "
        "or from a server's firmware or guests."
    )
    return links, [Finding(what, "neighbours", "If cables were just moved, wait two minutes and collect again.")]
