"""Give links their cables and modules, port by port, whatever network they belong to."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from fabric.model.articles import Article
from fabric.model.cages import interface_name
from fabric.model.cluster import COMPUTE
from fabric.model.errors import FabricError
from fabric.model.prices import Prices
from fabric.model.units import number
from fabric.model.wiring import Ints
from fabric.physical.cabling import Tier
from fabric.physical.hardware import Hardware
from fabric.physical.installation import Cables, Ends, Floats, Installation, Item, LateTexts, Links, Modules, Texts
from fabric.physical.media import Choice, choose, grade_count, hardest, stock_lengths_m


class NewLinks(NamedTuple):
    """Links of one network, with the b end on the switch above. `tier` is each one's place among `tiers`.

    Where tiers share a cage, the later tier decides its module.
    """

    network: str
    tiers: Sequence[Tier]
    tier: Ints
    a: Ends
    b: Ends
    speed_gbit_s: Floats
    plane: Ints


def interface_names(hardware: Hardware, cage: Ints, slot: Ints, slots: Ints | int) -> LateTexts:
    """A switch's name for each of these links, of which its cage is set up for `slots`."""
    style, lanes = hardware.model.interfaces if hardware.model else "cumulus", hardware.cage.lanes or 1
    return LateTexts(lambda: _interface_names(style, cage, slot, slots, lanes))


def _interface_names(style: str, cage: Ints, slot: Ints, slots: Ints | int, lanes: int) -> Texts:
    names, slots = np.empty(len(cage), dtype=object), np.broadcast_to(slots, cage.shape)
    for ways in np.flatnonzero(np.bincount(slots)).tolist():
        rows = slots == ways
        places = cage[rows] * ways + slot[rows]
        known = [interface_name(style, *divmod(place, ways), ways, lanes) for place in range(places.max() + 1)]
        names[rows] = np.array(known, dtype=object)[places]
    return names


def nothing_reaches(network: str, tier: Tier, grade: int) -> str:
    """Why some links have no cable."""
    lengths, forms = stock_lengths_m(), [plug.form or "generic" for plug in (tier.span.head, tier.span.tail)]
    where = f"Some links ({tier.name}{f', {network} network' * (network != COMPUTE)})"
    if grade // 2 >= len(lengths):
        return (
            f"{where} are longer than the {number(lengths[-1])} m that any medium reaches. "
            "Use denser racks or a squarer floor."
        )
    return (
        f"{where} need {number(lengths[grade // 2])} m{' between halls' * (grade % 2)}, and nothing that fits their "
        f"{' and '.join(dict.fromkeys(forms))} cages reaches so far. Use another switch, denser racks or larger halls."
    )


def add_links(installation: Installation, networks: Iterable[NewLinks], prices: Prices) -> Installation:
    """Append the links, each on the cheapest cable that fits both its cages and reaches."""
    items, tiers = list(installation.items), list(installation.tiers)
    links, cables, modules = [installation.links], [installation.cables], [installation.modules]
    for new in networks:
        cable, phase, own_cables, own_modules = _patched(installation, new, items, prices)
        cable += sum(map(len, cables))
        links.append(Links(new.a, new.b, new.speed_gbit_s, new.plane, new.tier + len(tiers), cable, phase))
        cables.append(own_cables)
        modules.append(own_modules)
        tiers += [(new.network, tier.name) for tier in new.tiers]
    return replace(
        installation,
        links=Links.joined(*links),
        cables=Cables.joined(*cables),
        modules=Modules.joined(*modules),
        items=tuple(items),
        tiers=tuple(tiers),
    )


def _patched(
    installation: Installation, new: NewLinks, items: list[Item], prices: Prices
) -> tuple[Ints, Ints, Cables, Modules]:
    """Each link's cable and phase, and the network's cables and modules. What it buys is added to `items`."""
    # Numpy converts any narrower index each time that it is used.
    tier, a, b = (each.astype(np.intp) for each in (new.tier, new.a.device, new.b.device))
    devices = installation.devices
    tail, head, cage_device, cage_number = _cage_numbers(a, new.a.cage, b, new.b.cage, len(devices))
    cage_count = len(cage_device)
    tiers, groups = _sharing(new.tiers, tier, tail, head, cage_count)
    # The legs of one cable are as long as its longest, and a module serves one medium.
    fibre_links = np.array([each.span.fibre_links for each in tiers], dtype=np.int32)[tier]
    fibre = head * (new.b.slot.max() + 1) + (cage_count + new.b.slot - new.b.slot % fibre_links)
    bunch = np.where(np.array([each.span.is_shared for each in tiers])[tier], fibre, head)
    grades = installation.halls.grades(a, b, among=devices.rack)
    hardest_grades = _of_each(np.maximum, bunch, grades)
    if installation.halls.hall_count > 1:
        hardest_grades |= _of_each(np.maximum, bunch, grades & 1)
    kind = tier * grade_count() + hardest_grades[bunch]

    places = {item: place for place, item in enumerate(items)}
    cable_item, head_item, tail_item = table = np.full((3, len(tiers) * grade_count()), -1, dtype=np.int32)

    def item_of(tier: Tier, article: Article | None) -> int:
        if article and (item := Item(new.network, tier.name, article)) not in places:
            places[item] = len(items)
            items.append(item)
        return places[item] if article else -1

    for place, grade, choice in _choices(new.network, tiers, groups, kind, prices):
        table[:, place * grade_count() + grade] = [item_of(tiers[place], article) for article in choice]
    is_optical, phase = (head_item >= 0)[kind], np.maximum(devices.phase[a], devices.phase[b])
    cable = _numbered(np.where(is_optical, fibre, head))
    cables = Cables(_of_each(np.maximum, cable, cable_item[kind]), _of_each(np.minimum, cable, phase))

    # A cage's module is that of its last optical link in the latest tier, counting a ends before b ends.
    rows = np.flatnonzero(is_optical)
    rank, phases = tier[rows] * (2 * len(tier)) + rows, phase[rows]
    deciding, first_phase = np.full(cage_count, -1), np.full(cage_count, phase.max())
    for side, cage in enumerate((tail[rows], head[rows])):
        np.maximum.at(deciding, cage, rank + side * len(tier))
        np.minimum.at(first_phase, cage, phases)
    used = np.flatnonzero(deciding >= 0)
    ends, row = np.divmod(deciding[used], len(tier))
    item = np.where(ends & 1, head_item[kind[row]], tail_item[kind[row]])
    return cable.astype(np.int32), phase, cables, Modules(item, first_phase[used], cage_device[used], cage_number[used])


def _of_each(extreme: np.ufunc, groups: Ints, values: Ints) -> Ints:
    """The least or the greatest value of each group."""
    result = np.zeros(groups.max(initial=-1) + 1, dtype=values.dtype)
    result[groups] = values
    extreme.at(result, groups, values)
    return result


def _numbered(keys: Ints) -> Ints:
    """Number the distinct keys from 0, in the order in which they first come."""
    rows = np.arange(len(keys))
    first = _of_each(np.minimum, keys, rows)[keys]
    return np.asarray(np.cumsum(first == rows)[first] - 1)


def _cage_numbers(a: Ints, a_cage: Ints, b: Ints, b_cage: Ints, device_count: int) -> tuple[Ints, Ints, Ints, Ints]:
    """Number the cages of all devices in one run: those of both ends, then each number's device and cage."""
    cages = np.zeros(device_count, dtype=a_cage.dtype)
    np.maximum.at(cages, a, a_cage + 1)
    np.maximum.at(cages, b, b_cage + 1)
    starts, device = np.cumsum(cages) - cages, np.arange(device_count, dtype=np.int32).repeat(cages)
    cage = (np.arange(len(device)) - starts.repeat(cages)).astype(np.int32)
    return starts[a] + a_cage, starts[b] + b_cage, device, cage


def _sharing(
    tiers: Sequence[Tier], tier: Ints, tail: Ints, head: Ints, cage_count: int
) -> tuple[list[Tier], list[int]]:
    """The tiers, marked shared where their links prove to share cages, and each one's group of one medium."""
    count, latest = len(tiers), np.zeros(cage_count, dtype=tier.dtype)
    np.maximum.at(latest, tail, tier)
    np.maximum.at(latest, head, tier)
    joined = [place for place, each in enumerate(tiers) if each.is_joined]
    pairs = np.flatnonzero(sum(np.bincount(tier * count + latest[cage], minlength=count**2) for cage in (tail, head)))
    groups = list(range(count))
    for one, other in [*(divmod(pair, count) for pair in pairs.tolist()), *pairwise(joined)]:
        groups = [groups[other] if group == groups[one] else group for group in groups]
    is_head = np.zeros(cage_count, dtype=bool)
    is_head[head] = True
    is_tangled = (_of_each(np.maximum, tail, head)[tail] != head) | is_head[tail]
    tangled = np.flatnonzero(np.bincount(tier[is_tangled])).tolist()
    return [
        each._replace(span=each.span._replace(is_shared=True))
        if place in tangled or groups.count(groups[place]) > 1
        else each
        for place, each in enumerate(tiers)
    ], groups


def _choices(
    network: str, tiers: list[Tier], groups: list[int], kinds: Ints, prices: Prices
) -> list[tuple[int, int, Choice]]:
    """Choose the parts for each tier and grade in use. `kinds` numbers both together, for each link."""
    in_use = np.bincount(kinds, minlength=len(tiers) * grade_count()).reshape(len(tiers), -1) > 0
    present, found = np.flatnonzero(in_use.any(axis=1)).tolist(), []
    for place in present:
        sharing = [other for other in present if groups[other] == groups[place]]
        longest, own = int(hardest(in_use[sharing].nonzero()[1])), np.flatnonzero(in_use[place]).tolist()
        choices = choose(tiers[place].span, own, prices, [tiers[other].span for other in sharing], longest)
        for grade, choice in zip(own, choices, strict=True):
            if choice is None:
                raise FabricError(nothing_reaches(network, tiers[place], longest))
            found.append((place, grade, choice))
    return found
