"""A site's own names for nodes and switches, from patterns such as `gpu{n:3}`."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace

from fabric.model.errors import FabricError, quote
from fabric.model.sizing import Sizing
from fabric.model.wiring import Wiring
from fabric.topologies.subset import places_in_whole

NODE_PATTERN, SWITCH_PATTERN = "node-{n}", "{role}-{n}"
# InfiniBand has 64 bytes for a host's name and its adapter's, and Slurm 63 for a switch.
MAX_DEVICE_CHARACTERS = 50
MAX_PATTERN_CHARACTERS = 100

_SLOT = re.compile(r"\{(n0|n|role|plane)(?::0?([1-9])d?)?\}")
_LITERAL = re.compile(r"[A-Za-z0-9_-]*")
_EXAMPLES = {"node": "gpu{n:3}", "switch": "ib-{role}{n:2}"}


@dataclass(frozen=True)
class Naming:
    """Patterns for the names of nodes and switches. An empty one keeps the wiring's own names."""

    nodes: str = ""
    switches: str = ""

    def __post_init__(self) -> None:
        _check(self.nodes, "node", ("n", "n0"))
        _check(self.switches, "switch", ("n", "n0", "role", "plane"))


def _check(pattern: str, kind: str, slots: tuple[str, ...]) -> None:
    if not pattern:
        return
    used = [slot for slot, _ in _SLOT.findall(pattern)]
    literal = _SLOT.sub("", pattern)
    if len(pattern) > MAX_PATTERN_CHARACTERS:
        fault = f"is longer than {MAX_PATTERN_CHARACTERS} characters"
    elif set(literal) & set("{}") or set(used) - set(slots):
        fault = f"may hold only {', '.join(f'{{{slot}}}' for slot in slots)} in braces"
    elif not _LITERAL.fullmatch(literal):
        fault = "may hold only letters, digits, hyphens and underscores, which Slurm and ibsim both take"
    elif not {"n", "n0"} & set(used):
        fault = "needs {n} for the number, or {n0} to count from 0"
    elif not (pattern[0].isalpha() or pattern.startswith("{role")):
        fault = "must start with a letter"
    else:
        return
    raise FabricError(f"The pattern {quote(pattern)} for {kind} names {fault}. Write it like {_EXAMPLES[kind]}.")


def device_names(sizing: Sizing, naming: Naming) -> tuple[str, ...]:
    """Name all devices in the wiring's order: each plane's leaves, spines and cores, then the nodes."""
    if sizing.whole:
        return tuple(map(device_names(sizing.whole, naming).__getitem__, places_in_whole(sizing).tolist()))
    nodes = _fill(naming.nodes or NODE_PATTERN, range(sizing.node_count), sizing.node_count)
    names = (*switch_names(sizing, naming.switches), *nodes)
    if len(longest := max(names, key=len)) > MAX_DEVICE_CHARACTERS:
        raise FabricError(f"{quote(longest)} has more than {MAX_DEVICE_CHARACTERS} characters. Shorten its pattern.")
    if len({name.lower() for name in names}) < len(names):
        twice = Counter(name.lower() for name in names).most_common(1)[0][0]
        raise FabricError(f"Two devices would be named {quote(twice)}. Give nodes and switches different patterns.")
    return names


def renamed(wiring: Wiring, sizing: Sizing, naming: Naming) -> Wiring:
    return wiring if naming == Naming() else replace(wiring, names=device_names(sizing, naming))


def switch_name(sizing: Sizing, naming: Naming, switch: int) -> str:
    """Name one switch of the first plane by its place there. Without a pattern it stands for that of any plane."""
    if sizing.whole:
        return switch_name(sizing.whole, naming, int(places_in_whole(sizing)[switch]))
    pattern, left = naming.switches or SWITCH_PATTERN, switch
    for key, places, total in _runs(sizing, pattern, sizing.topology.planes if naming.switches else 1):
        if left < len(places):
            return _fill(pattern, places[left : left + 1], total, *key, sizing.topology.planes)[0]
        left -= len(places)
    raise IndexError(switch)


def switch_names(sizing: Sizing, pattern: str = "") -> list[str]:
    """Name the switches of all planes, in the wiring's order."""
    planes = sizing.topology.planes
    pattern = pattern or "p{plane}-" * (planes > 1) + SWITCH_PATTERN
    runs = _runs(sizing, pattern, planes)
    return [name for key, places, total in runs for name in _fill(pattern, places, total, *key, planes)]


def _runs(sizing: Sizing, pattern: str, planes: int) -> Iterator[tuple[tuple[int, str], range, int]]:
    """For each tier of each plane: its plane and role, its numbers, and how many share that numbering.

    Numbers run on through the tiers and planes that a pattern does not tell apart.
    """
    used = {slot for slot, _ in _SLOT.findall(pattern)}
    tiers = {"leaf": sizing.leaves, "spine": sizing.spines, "core": sizing.cores}
    runs = [
        ((plane * ("plane" in used), role * ("role" in used)), total)
        for plane in range(1, planes + 1)
        for role, total in tiers.items()
    ]
    totals, taken = Counter[tuple[int, str]](), Counter[tuple[int, str]]()
    for key, total in runs:
        totals[key] += total
    for key, total in runs:
        yield key, range(taken[key], taken[key] + total), totals[key]
        taken[key] += total


def _fill(pattern: str, places: range, total: int, plane: int = 1, role: str = "", planes: int = 1) -> list[str]:
    """Make a name for each place. Where the pattern gives no width, numbers are padded so that names sort."""

    def field(slot: re.Match[str]) -> str:
        kind, width = slot.groups()
        if kind == "role":
            return role[: int(width or len(role))]
        if kind == "plane":
            return str(plane).zfill(int(width or len(str(planes))))
        return f"{{{int(kind == 'n')}:0{width or max(2, len(str(total - (kind == 'n0'))))}}}"

    template = _SLOT.sub(field, pattern)
    return [template.format(place, place + 1) for place in places]
