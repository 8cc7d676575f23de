"""The work between two revisions or phases, in the order in which it frees room and ports.

Devices are renamed and relocated; then cables are removed, moved, replaced and added.
"""

from collections.abc import Iterator
from dataclasses import replace
from operator import attrgetter

from fabric.formats.request import ExportRequest
from fabric.formats.table import port_cell, write_table
from fabric.model.units import number
from fabric.planning.audit.links import Link, revise
from fabric.planning.audit.matching import plain_name
from fabric.planning.revisions import Relocation, Replacement, relocations, replacements
from fabric.topologies import wiring_refusal
from fabric.views.audit.fixes import move_words

_LINK = ("a_device", "a_port", "b_device", "b_port", "speed_gbit_s", "label", "a_rack", "b_rack", "length_m", "medium")
_LATER = ("cable", "part_number", "a_height", "b_height", "a_interface", "b_interface")
_COLUMNS = (
    *("change", "work", "same_devices"),
    *(f"{prefix}{column}" for columns in (_LINK, _LATER) for prefix in ("", "old_") for column in columns),
)

_Row = dict[str, object]


def _earlier(request: ExportRequest) -> ExportRequest:
    """The request for the earlier revision: the one chosen, or else the phase before."""
    study, previous = request.study, request.choices.previous
    if previous in (None, study.design):
        previous = study.design.replace(phase_shown=max(1, study.phase - 1))
    return ExportRequest(request.workspace, replace(request.choices, design=previous))


def changes_refusal(request: ExportRequest) -> str:
    earlier, study = _earlier(request).study, request.study
    fields = attrgetter("sizing", "design.switch", "design.cluster_blueprint", "design.cluster_spec")
    if fields(earlier) == fields(study):
        return "Pin an earlier revision that is wired otherwise, and choose it; or show a phase after the first."
    unbuilt = (each.refusal for each in (earlier, study) if each.cluster)
    return next(filter(None, unbuilt), "") or wiring_refusal(earlier.sizing) or wiring_refusal(study.sizing)


def write_changes_csv(request: ExportRequest) -> str:
    """Write a row for each change. With no earlier revision, or one wired alike, there is only the header."""
    return write_table(_COLUMNS, (list(map(row.get, _COLUMNS)) for row in _rows(_earlier(request), request)))


def _rows(old: ExportRequest, new: ExportRequest) -> Iterator[_Row]:
    revision = revise(old.wiring, old.study.sizing, new.wiring, new.study.sizing)
    is_installed = not (old.study.rollout.refusal or new.study.rollout.refusal)

    def row(change: str, work: str, after: Link | int | None, before: Link | int | None) -> _Row:
        return {"change": change, "work": work} | _cells(new, after, "") | _cells(old, before, "old_")

    for before, after in revision.renamed.items():
        # Nobody relabels leaf-07 as leaf-007, and the audit takes them for one name.
        if plain_name(before) != plain_name(after):
            yield row("renamed", f"Rename {before} to {after}.", None, None) | {
                "a_device": after,
                "old_a_device": before,
            }
    if is_installed:
        yield from map(_relocated, relocations(old.installation, new.installation, revision))
    for link in revision.removed:
        yield row("removed", f"Remove the cable between {link.a} and {link.b}.", None, link)
    for pair in revision.moved:
        wanted, found = pair
        same_devices = (wanted.a.device, wanted.b.device) == (found.a.device, found.b.device)
        yield row("moved", move_words(pair.moves()), wanted, found) | {"same_devices": same_devices}
    for each in replacements(old.installation, new.installation, revision) if is_installed else ():
        yield row("replaced", _replacing_words(each), each.link, each.old_link)
    for link in revision.added:
        yield row("added", f"Connect {link.a} to {link.b}.", link, None)


def _relocated(move: Relocation) -> _Row:
    work = f"Move {move.name} from {move.old_rack} U{move.old_height} to {move.rack} U{move.height}."
    after = {"a_device": move.name, "a_rack": move.rack, "a_height": move.height}
    before = {"old_a_device": move.old_name, "old_a_rack": move.old_rack, "old_a_height": move.old_height}
    return {"change": "relocated", "work": work, **after, **before}


def _replacing_words(each: Replacement) -> str:
    old, new = each.old_cable, each.cable
    fault = "no longer reaches" if each.is_too_short else f"({old.number}) is not of the kind now used here"
    return f"The cable of {number(old.length_m)} m {fault}. Replace it with {new.number}, of {number(new.length_m)} m."


def _cells(request: ExportRequest, link: Link | int | None, prefix: str) -> _Row:
    """A link's cells, as that revision's own links CSV has them."""
    if link is None:
        return {}
    place = link.row if isinstance(link, Link) else link
    cells = {column: request.cables[column][place] for column in (*_LINK, *_LATER)}
    cells |= {column: port_cell(cells[column]) for column in ("a_port", "b_port")}
    cells["speed_gbit_s"] = float(cells["speed_gbit_s"])
    return {prefix + column: cell for column, cell in cells.items()}
