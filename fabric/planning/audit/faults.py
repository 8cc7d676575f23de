"""A built cluster against its design: each link that differs, in the order in which it can be put right."""

from collections.abc import Callable, Mapping
from functools import cache

import numpy as np

from fabric.model.errors import FileError, quote
from fabric.model.sizing import Sizing
from fabric.model.wiring import Ints, Wiring
from fabric.planning.audit.built import Alias, ImportedFabric
from fabric.planning.audit.links import End, Link, Pair
from fabric.planning.audit.matching import likely_names, match
from fabric.planning.audit.notes import findings
from fabric.planning.audit.overlay import CODES_A_DEVICE, Ends, Overlay
from fabric.planning.audit.repairs import plan_repairs
from fabric.planning.audit.result import AS_BUILT, Audit, Fault, Kind, SpeedDifference
from fabric.planning.audit.site_words import name_map, port_name, racks_of, site_interfaces
from fabric.planning.audit.tags import Tags, tags_of
from fabric.planning.study import Study
from fabric.traffic.arrays import Floats, Mask


def audit(
    design: Wiring, sizing: Sizing, built: ImportedFabric, aliases: Mapping[str, Alias], study: Study | None = None
) -> Audit:
    """Compare a built cluster with a design's wiring. With the design's study, faults get racks and cable labels."""
    return compare(design, sizing.topology.split, built, aliases, cache(lambda: tags_of(study, design)))


def compare(
    design: Wiring, split: int, built: ImportedFabric, aliases: Mapping[str, Alias], tags: Callable[[], Tags]
) -> Audit:
    """A built link of speed 0, which its file does not give, is taken to run as designed."""
    overlay = Overlay(design, split, built, lambda: tags().interfaces)
    matched = match(overlay, aliases)
    placed, likely = matched.placement, likely_names(overlay, matched)
    # A switch may bear the name of one of the design's nodes, or the map may have given its name away.
    taken = set(design.names) if likely else set()
    names = [*design.names, *(name + AS_BUILT * (name in taken) for name in built.wiring.names)]
    _check_one_link_a_port(placed.ends, names)

    is_wanted = np.isin(design.plane, placed.planes)
    is_absent = np.zeros(len(names), dtype=bool)
    is_absent[overlay.wanted.device[:, is_wanted]] = True
    is_absent[placed.ends.device] = False
    is_odd = is_absent | (np.arange(len(names)) >= len(design.names))
    right = np.stack([placed.due[0, placed.is_right] % len(is_wanted), np.flatnonzero(placed.is_right)])
    is_lacking = is_wanted.copy()
    is_lacking[right[0]] = False

    def wanted(rows: Ints) -> list[Link]:
        return _links(overlay.wanted, design.speed_gbit_s, names, rows)

    def found(rows: Ints) -> list[Link]:
        return _links(placed.ends, built.wiring.speed_gbit_s, names, rows)

    # Nobody should move a cable to or from a device that may only have another name.
    to_absent, to_stranger = is_odd[overlay.wanted.device].any(axis=0), is_odd[placed.ends.device].any(axis=0)
    repairs = plan_repairs(
        wanted(np.flatnonzero(is_lacking & ~to_absent)), found(np.flatnonzero(~placed.is_right & ~to_stranger))
    )
    moved = np.array([(move.pair.wanted.row, move.pair.found.row) for move in repairs.moves], dtype=int)
    paired = np.concatenate([right, moved.reshape(-1, 2).T], axis=1)
    designed_gbit_s, found_gbit_s = design.speed_gbit_s[paired[0]], built.wiring.speed_gbit_s[paired[1]]
    found_gbit_s = np.where(found_gbit_s > 0, found_gbit_s, designed_gbit_s)
    is_slow, differences = _speeds(designed_gbit_s, found_gbit_s)
    slow = map(_facing, wanted(paired[0, is_slow]), found(paired[1, is_slow]))

    def label(link: Link) -> str:
        return str(tags().labels[link.row])

    faults: dict[Kind, list[Fault]] = {
        "unexpected": [
            Fault("unexpected", link, link) for link in repairs.removed + found(np.flatnonzero(to_stranger))
        ],
        "miswired": [
            Fault("miswired", *pair, label(pair.wanted), plugs, label(displaced.wanted) if displaced else None)
            for pair, plugs, displaced in repairs.moves
        ],
        "missing": [
            Fault("missing", link, None, label(link))
            for link in repairs.added + wanted(np.flatnonzero(is_lacking & to_absent))
        ],
        "slow": [Fault("slow", *pair, label(pair.wanted)) for pair in sorted(slow, key=lambda pair: pair.wanted.row)],
    }
    ends = {end for own in faults.values() for fault in own for link in fault[1:3] if link for end in link[:2]}
    strangers = dict(sorted((names[len(design.names) + place], name) for place, name in likely.items()))
    absent = sorted(names[device] for device in np.flatnonzero(is_absent).tolist())
    rows, site_names = name_map(overlay, matched, aliases, absent)
    return Audit(
        link_count=int(np.count_nonzero(is_wanted)),
        right_link_count=int(np.count_nonzero(~is_slow[: right.shape[1]])),
        faults=faults,
        speed_differences=differences,
        names=rows,
        site_names=site_names,
        interfaces=site_interfaces(overlay, placed.ends, names, ends) if ends else {},
        racks=racks_of(overlay, tags(), ends) if ends else {},
        strangers=strangers,
        absent=absent,
        matches_a_device=bool((placed.ends.device < len(design.names)).any()),
        planes=placed.planes,
        findings=findings(overlay, matched, rows, strangers, absent, int((found_gbit_s > designed_gbit_s).sum())),
    )


def _links(ends: Ends, speed_gbit_s: Floats, names: list[str], rows: Ints) -> list[Link]:
    a, b = (
        map(End, map(names.__getitem__, device.tolist()), map(port_name, code.tolist()))
        for device, code in zip(ends.device[:, rows], ends.code[:, rows], strict=True)
    )
    return list(map(Link, a, b, speed_gbit_s[rows].tolist(), rows.tolist()))


def _facing(wanted: Link, found: Link) -> Pair:
    return Pair(wanted, found.turned() if wanted.a == found.b or wanted.b == found.a else found)


def _check_one_link_a_port(ends: Ends, names: list[str]) -> None:
    keys = np.sort(ends.key.ravel())
    if len(twice := keys[1:][keys[1:] == keys[:-1]]):
        device, code = divmod(int(twice[0]), CODES_A_DEVICE)
        raise FileError(
            f"The name map puts two links on {quote(End(names[device], port_name(code)))}. Give each switch a name "
            "of its own, and each adapter its port, as in node-001:2."
        )


def _speeds(designed_gbit_s: Floats, found_gbit_s: Floats) -> tuple[Mask, list[SpeedDifference]]:
    """Which links are slow. Where all of one speed fall short, only those slower than most are faults of their own."""
    due_gbit_s, differences = designed_gbit_s.copy(), []
    for designed in np.unique(designed_gbit_s).tolist():
        alike = designed_gbit_s == designed
        speeds, uses = np.unique(found_gbit_s[alike], return_counts=True)
        if speeds[-1] < designed and uses.sum() > 1:
            total, usual = max(zip(uses.tolist(), speeds.tolist(), strict=True))
            differences.append(SpeedDifference(designed, usual, total))
            due_gbit_s[alike] = usual
    return found_gbit_s < due_gbit_s, differences
