"""Put devices into an installation's racks: servers from the bottom up, and switches from the top down."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from fabric.model.numbers import place_in_group
from fabric.model.wiring import Ints, Role
from fabric.physical.halls import Halls
from fabric.physical.installation import Devices, Installation, Item
from fabric.physical.racks import Load, check_fits


class Batch(NamedTuple):
    """Like devices. Switches have an `item`, and servers a `pool`. `phase` is one for all, or one for each.

    Labels start with a device's name, unless `label_stems` gives something shorter.
    """

    names: Sequence[str]
    load: Load
    model: str
    role: Role = Role.NODE
    item: Item | None = None
    pool: str = ""
    kind: str = ""
    phase: int | Ints = 1
    label_stems: Sequence[str] = ()


def put(installation: Installation, batch: Batch, racks: Ints) -> Installation:
    """Append the devices, each in its given rack, which must have room."""
    old, amount, is_switch = installation.devices, len(batch.names), batch.role != Role.NODE
    alike = (old.role != Role.NODE) == is_switch
    filled = np.bincount(old.rack[alike], old.units[alike], installation.halls.rack_count)[racks]
    taken = filled + place_in_group(racks) * batch.load.units

    def each(value: Any, kind: Any = object) -> Any:
        # np.full would make a new string for each row.
        return np.array([value], dtype=kind).repeat(amount) if kind is object else np.full(amount, value, dtype=kind)

    names = np.array(batch.names, dtype=object)
    new = Devices(
        name=names,
        kind=each(batch.kind or batch.role.name.lower()),
        role=each(batch.role, np.int8),
        pool=each(batch.pool),
        network=each(batch.item.network if batch.item else ""),
        model=each(batch.model),
        item=each(len(installation.items) if batch.item else -1, np.int32),
        rack=racks.astype(np.int32),
        bottom_units=installation.rack.units - taken - batch.load.units if is_switch else taken,
        units=each(batch.load.units, float),
        kw=each(batch.load.kw, float),
        phase=each(batch.phase, np.int32),
        label_stem=np.array(batch.label_stems, dtype=object) if len(batch.label_stems) else names + "-",
    )
    items = (*installation.items, batch.item) if batch.item else installation.items
    return replace(installation, devices=old.joined(new), items=items)


def add_devices(
    installation: Installation,
    batch: Batch,
    near: Ints | None = None,
    first_rack: int | None = None,
    closed: Ints | None = None,
) -> tuple[Installation, Ints]:
    """Find room for the devices, and return their rows too. What finds none gets new racks at the end of the floor.

    With `near`, each goes into the rack with room that is nearest to its rack there, in the same hall. Without, they
    fill the racks from `first_rack` on; by default only new ones. `closed` racks take none.
    """
    load, limit, halls, amount = batch.load, installation.rack, installation.halls, len(batch.names)
    check_fits(batch.model, load, limit)
    units, kw = installation.rack_loads()
    room = np.floor(np.minimum((limit.units - units) / load.units, (limit.kw - kw) / load.kw) + 1e-9).astype(int)
    if closed is not None:
        room[closed] = 0
    if near is None:
        racks, start = np.full(amount, -1), halls.rack_count if first_rack is None else first_rack
        free = np.repeat(np.arange(start, halls.rack_count), np.clip(room[start:], 0, amount))[:amount]
        racks[: len(free)] = free
    else:
        racks = _nearest_with_room(halls, room, near)
    homeless = racks < 0
    racks[homeless] = halls.rack_count + np.arange(homeless.sum()) // limit.holds(load)
    if homeless.any():
        rack_kw = np.bincount(racks) * load.kw
        rack_kw[: len(kw)] += kw
        installation = replace(installation, halls=halls.extended(rack_kw))
    return put(installation, batch, racks), len(installation.devices) + np.arange(amount)


def _nearest_with_room(halls: Halls, room: Ints, near: Ints) -> Ints:
    """A rack for one device after another, or −1 where its hall is full."""
    racks, left, hall_of = list[int](), room.tolist(), halls.hall.tolist()
    roomy = [np.flatnonzero((room > 0) & (halls.hall == hall)) for hall in range(halls.hall_count)]
    for wanted, run in groupby(near.tolist()):
        rack, hall, end = wanted, hall_of[wanted], len(racks) + len(list(run))
        while len(racks) < end:
            if left[rack] <= 0:
                if not len(roomy[hall]):
                    racks += [-1] * (end - len(racks))
                    break
                rack = int(roomy[hall][halls.nearest(wanted, roomy[hall])])
            taken = min(left[rack], end - len(racks))
            racks += [rack] * taken
            left[rack] -= taken
            if not left[rack]:
                roomy[hall] = roomy[hall][roomy[hall] != rack]
    return np.array(racks, dtype=int)
