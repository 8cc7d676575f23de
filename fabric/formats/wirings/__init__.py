"""Wirings from files, told apart by content. A new format is one file and one line in READERS."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial

from fabric.formats.text import decode_or_empty, lines_of
from fabric.formats.wirings import (
    cable_list,
    iblinkinfo,
    iblinkinfo_lines,
    ibnetdiscover,
    ibnetdiscover_ports,
    lldp,
    net_dump,
    netbox_cables,
)
from fabric.model.errors import FileError
from fabric.planning.audit.built import ImportedFabric

# The dumps of 262,144 endpoints in three tiers take from half to three quarters of this.
MAX_FABRIC_MBYTE = 400

_QUICK_MBYTE = 10
_START_CHARACTERS = 100_000
# As grep --color leaves them.
_COLOUR = re.compile(r"\x1b\[[0-9;]*[mK]")


Reading = Callable[[], ImportedFabric]
"""The rest of the work of reading a file that has been recognised."""


@dataclass(frozen=True)
class Reader:
    """`kind` is what users are told that they can load. `recognises` sees only the start of a file.

    A file with a `technology` comes only from a network of that kind.
    """

    kind: str
    recognises: Callable[[str], bool]
    open: Callable[[str], Reading]
    technology: str | None = None


def _by_line(read: Callable[[Iterable[str]], ImportedFabric]) -> Callable[[str], Reading]:
    """The text is freed with its last line, before the wiring is put together."""
    return lambda text: partial(read, lines_of(text))


def _whole(read: Callable[[str], ImportedFabric]) -> Callable[[str], Reading]:
    return lambda text: partial(read, text)


_of_infiniband = partial(Reader, technology="infiniband")

READERS = (
    _of_infiniband("the output of ibnetdiscover", ibnetdiscover_ports.recognises, _by_line(ibnetdiscover_ports.read)),
    _of_infiniband("the output of ibnetdiscover", ibnetdiscover.recognises, _by_line(ibnetdiscover.read)),
    _of_infiniband("the output of iblinkinfo", iblinkinfo_lines.recognises, _by_line(iblinkinfo_lines.read)),
    _of_infiniband("the output of iblinkinfo", iblinkinfo.recognises, _by_line(iblinkinfo.read)),
    _of_infiniband("ibdiagnet's net_dump", net_dump.recognises, _by_line(net_dump.read)),
    Reader("LLDP neighbours", lldp.recognises, _whole(lldp.read), "ethernet"),
    Reader("NetBox's cable export", netbox_cables.recognises, _whole(netbox_cables.read)),
    Reader("a links CSV", cable_list.recognises, _whole(cable_list.read)),
)


def fabric_kinds(*others: str, technologies: Collection[str | None] = (None,)) -> str:
    """The kinds of file that are read, after any `others` that the caller takes, as `a, b or c`.

    They are those that networks of these `technologies` can give. A generic network, None, may give any.
    """
    readers = [each for each in READERS if None in technologies or each.technology in (None, *technologies)]
    *first, last = dict.fromkeys([*others, *(reader.kind for reader in readers)])
    return f"{', '.join(first)} or {last}"


def as_one_file(files: Mapping[str, bytes]) -> bytes:
    """Lists of LLDP neighbours are joined under their files' names. Any other kind of file must come alone."""
    if any(map(lldp.is_lldp, files.values())):
        return lldp.joined(files, MAX_FABRIC_MBYTE)
    if len(files) != 1:
        raise FileError("None of these files lists LLDP neighbours. Load one dump or cable list at a time.")
    return next(iter(files.values()))


def read_fabric_files(files: Mapping[str, bytes]) -> ImportedFabric:
    return read_fabric(as_one_file(files))


def reading_text(name: str, size_byte: int) -> str:
    """What to show while a file is read."""
    mbyte = size_byte / 2**20
    return f"Reading {name}" + (f": {mbyte:,.0f} MB, which can take a minute" if mbyte > _QUICK_MBYTE else "")


@contextmanager
def _told(kinds: str) -> Iterator[None]:
    try:
        yield
    except FileError as error:
        raise FileError(f"{error} The file can be {kinds}.") from None


def open_if_fabric(data: bytes, kinds: str) -> Reading | None:
    """Recognise a wiring, or return None for other text, such as a design CSV. Each refusal ends with `kinds`."""
    with _told(kinds):
        text = _COLOUR.sub("", decode_or_empty(data, MAX_FABRIC_MBYTE))
    if not text:
        raise FileError(f"The file is empty. It needs {kinds}.")
    start = text[:_START_CHARACTERS]
    return next((_told(kinds)(reader.open(text)) for reader in READERS if reader.recognises(start)), None)


def open_fabric(data: bytes) -> Reading:
    if (reading := open_if_fabric(data, fabric_kinds())) is None:
        columns = ", ".join(cable_list.REQUIRED)
        raise FileError(f"The file lists no links. It can be {fabric_kinds()}. A links CSV has the columns {columns}.")
    return reading


def read_fabric(data: bytes) -> ImportedFabric:
    return open_fabric(data)()
