"""What else changes with the links between two revisions: devices that move, and cables that no longer serve."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from fabric.model.articles import Article
from fabric.physical.installation import Installation
from fabric.planning.audit.links import Revision


class Relocation(NamedTuple):
    old_name: str
    old_rack: str
    old_height: int
    name: str
    rack: str
    height: int


class Replacement(NamedTuple):
    """One cable, by the row of its first link in each revision. If it is not too short, it is of the wrong kind."""

    old_link: int
    link: int
    old_cable: Article
    cable: Article
    is_too_short: bool


def relocations(old: Installation, new: Installation, revision: Revision) -> Iterator[Relocation]:
    """Racks are told apart by their place, as a larger floor may pad their names."""

    def spots(each: Installation) -> list[tuple[int, ...]]:
        places = (column[each.devices.rack] for column in (each.halls.hall, *each.halls.positions))
        return list(zip(each.devices.height.tolist(), *(column.tolist() for column in places), strict=True))

    rows, after, taken = (
        {name: row for row, name in enumerate(new.devices.name)},
        spots(new),
        set(revision.renamed.values()),
    )
    for old_name, old_rack, spot in zip(
        old.devices.name, old.halls.rack_names[old.devices.rack], spots(old), strict=True
    ):
        # A device that is gone may have left its name to another.
        name = revision.renamed.get(old_name, None if old_name in taken else old_name)
        if (row := rows.get(name)) is not None and after[row] != spot:
            rack = new.halls.rack_names[new.devices.rack[row]]
            yield Relocation(old_name, old_rack, spot[0], new.devices.name[row], rack, after[row][0])


def replacements(old: Installation, new: Installation, revision: Revision) -> Iterator[Replacement]:
    """Find the cables that no longer serve, among the links that stay or move."""
    old_row = np.full(len(new.links), -1)
    for wanted, found in (*revision.kept, *revision.moved):
        old_row[wanted.row] = found.row
    rows = np.flatnonzero(old_row >= 0)
    had, has = old.cables.item[old.links.cable[old_row[rows]]], new.cables.item[new.links.cable[rows]]
    racks = (new.devices.rack[end.device[rows]] for end in (new.links.a, new.links.b))
    is_short = old.of_articles("length_m", had).astype(float) < new.halls.route_m(*racks) - 1e-9
    kinds: dict[object, int] = {}
    old_kind, kind = (
        np.array([kinds.setdefault(item.article.kind, len(kinds)) for item in each.items]) for each in (old, new)
    )
    faulty = np.flatnonzero(is_short | (old_kind[had] != kind[has]))
    for at in faulty[np.unique(new.links.cable[rows[faulty]], return_index=True)[1]].tolist():
        cables = old.items[had[at]].article, new.items[has[at]].article
        yield Replacement(int(old_row[rows[at]]), int(rows[at]), *cables, bool(is_short[at]))
