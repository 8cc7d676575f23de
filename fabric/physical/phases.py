"""A fabric bought in phases on the floor of its last: what stands after each, and what each moves and throws away."""

from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from fabric.model.errors import FabricError
from fabric.model.limits import MAX_WIRED_LINKS
from fabric.model.phasing import SPINES_FIRST, PhasePolicy
from fabric.model.prices import Prices
from fabric.model.site import Site
from fabric.model.sizing import Sizing
from fabric.model.wiring import Ints
from fabric.physical.bill import Bill, bill_for, bill_of
from fabric.physical.hardware import hardware_of
from fabric.physical.installation import Installation, Item, Retired
from fabric.physical.networks import install_compute
from fabric.topologies import wiring_refusal
from fabric.topologies.subset import places_in_whole


def count_unmatched(before: Ints, after: Ints) -> int:
    """Count the entries of `before` that are left when each entry of `after` has taken one of the same value."""
    (old, old_amounts), (new, new_amounts) = (np.unique(each, return_counts=True) for each in (before, after))
    _, here, there = np.intersect1d(old, new, assume_unique=True, return_indices=True)
    return len(before) - int(np.minimum(old_amounts[here], new_amounts[there]).sum())


class Disturbance(NamedTuple):
    """What one phase does to live links: those that must reach another switch, or only another port."""

    moved_links: int = 0
    repatched_links: int = 0


@dataclass(frozen=True, eq=False)
class Rollout:
    """Phases count from 1. An installation is built when it is first asked for."""

    sizings: tuple[Sizing, ...]
    policy: PhasePolicy
    whole_bill: Bill

    @property
    def refusal(self) -> str:
        """Why there is no installation."""
        return wiring_refusal(self.sizings[-1]) or self.whole_bill.refusal

    def installation(self, phase: int) -> Installation:
        """The installation as it stands after a phase."""
        if self.policy == SPINES_FIRST or len(self.sizings) == 1:
            return self._whole.until(phase)
        return self._rebuilt[phase - 1]

    def bill(self, phase: int) -> Bill:
        """All that is bought up to and in a phase."""
        if phase not in self._bills:
            self._bills[phase] = self._bill(phase)
        return self._bills[phase]

    def disturbance(self, phase: int) -> Disturbance:
        if self.policy == SPINES_FIRST or phase == 1:
            return Disturbance()
        before, after = (self._keys(self.installation(each), each) for each in (phase - 1, phase))
        gone = len(before[0]) - int(np.isin(before[0], after[0]).sum())
        moved = count_unmatched(before[1], after[1])
        return Disturbance(moved, gone - moved)

    @cached_property
    def _bills(self) -> dict[int, Bill]:
        return {}

    def _bill(self, phase: int) -> Bill:
        sizing, whole = self.sizings[phase - 1], self.whole_bill
        if len(self.sizings) == 1 or whole.refusal:
            return whole if sizing is whole.sizing else replace(whole, sizing=sizing)
        try:
            if self.sizings[-1].is_wirable:
                return bill_of(self.installation(phase), whole, sizing)
            refusal = f"Phases are laid out for up to {MAX_WIRED_LINKS:,} links. Leave phase_nodes empty."
        except FabricError as error:
            refusal = f"In an early phase: {error}"
        return Bill(sizing, whole.switch, whole.prices, whole.site, refusal=refusal)

    def _install(self, sizing: Sizing) -> Installation:
        bill, whole = self.whole_bill, self.sizings[-1]
        if self.refusal or bill.floor is None:
            raise FabricError(self.refusal)
        phases = np.empty(whole.switch_count + whole.node_count, dtype=np.int32)
        for phase in range(len(self.sizings), 0, -1):
            phases[places_in_whole(self.sizings[phase - 1])] = phase
        return install_compute(bill.floor, hardware_of(whole.topology, bill.switch), bill.prices, sizing, phases)

    @cached_property
    def _whole(self) -> Installation:
        return self._install(self.sizings[-1])

    def _keys(self, installation: Installation, phase: int) -> tuple[Ints, Ints, Ints]:
        """Numbers that outlast a phase: for each link's two ports, for its two devices, and for each module's cage."""
        whole, links, modules = self.sizings[-1], installation.links, installation.modules
        lasting = places_in_whole(self.sizings[phase - 1]).astype(np.int64)
        ports = max(whole.topology.radix, whole.topology.spine_radix or 0) + 1
        a, b = lasting[links.a.device], lasting[links.b.device]
        # A link to a node never moves, so its leg and leaf port name it.
        a_port = np.where(a < whole.switch_count, a * ports + links.a.port, links.b.leg)
        devices = a * (whole.switch_count + whole.node_count) + b
        both_ports = (a_port * whole.switch_count + b) * ports + links.b.port
        return (
            np.where(a < whole.switch_count, both_ports, -both_ports),
            devices,
            lasting[modules.device] << 16 | modules.cage,
        )

    @cached_property
    def _rebuilt(self) -> list[Installation]:
        """Each phase wired as a fabric of its own, with the cables and modules that it can take over."""
        stages = [self._install(self.sizings[0])]
        for before, phase in pairwise(range(1, len(self.sizings) + 1)):
            fresh = self._install(self.sizings[phase - 1])
            stages.append(
                _taken_over(stages[-1], fresh, self._keys(stages[-1], before), self._keys(fresh, phase), phase)
            )
        return stages


class _Stock(NamedTuple):
    """Cables or modules, each with a number for the place that it is in."""

    place: Ints
    item: Ints
    phase: Ints


def _taken_over(
    old: Installation, new: Installation, old_keys: tuple[Ints, ...], new_keys: tuple[Ints, ...], phase: int
) -> Installation:
    items, shift = old.items + new.items, len(old.items)
    cables, thrown = _reused(
        _Stock(old_keys[0][old.first_links], old.cables.item, old.cables.phase),
        _Stock(new_keys[0][new.first_links], new.cables.item + shift, np.full(len(new.cables), phase)),
        items,
    )
    modules, idle = _reused(
        _Stock(old_keys[2], old.modules.item, old.modules.phase),
        _Stock(new_keys[2], new.modules.item + shift, np.full(len(new.modules), phase)),
        items,
    )
    retired = [Retired(items[item], bought, phase, amount) for (item, bought), amount in (thrown + idle).items()]
    order = np.argsort(old_keys[0])
    same = order[np.searchsorted(old_keys[0], new_keys[0], sorter=order).clip(max=len(order) - 1)]
    stays = (old_keys[0][same] == new_keys[0]) & (cables.phase[new.links.cable] < phase)
    return replace(
        new,
        items=items,
        devices=replace(new.devices, item=np.where(new.devices.item < 0, -1, new.devices.item + shift)),
        links=replace(new.links, phase=np.where(stays, old.links.phase[same], phase)),
        cables=replace(new.cables, item=cables.item, phase=cables.phase),
        modules=replace(new.modules, item=modules.item, phase=modules.phase),
        retired=(*old.retired, *retired),
    )


def _reused(old: _Stock, needed: _Stock, items: tuple[Item, ...]) -> tuple[_Stock, Counter[tuple[int, int]]]:
    """What is in place stays, and the rest goes where it is long enough. Also count what is left, by item and phase."""
    kinds: dict[object, int] = {}
    articles = [item.article for item in items]
    kind = np.array([kinds.setdefault(article.kind, len(kinds)) for article in articles])
    reach_m = np.array([article.reach_m for article in articles])
    _, here, there = np.intersect1d(old.place, needed.place, assume_unique=True, return_indices=True)
    have, want = old.item[here], needed.item[there]
    stays = (kind[have] == kind[want]) & (reach_m[have] >= reach_m[want])
    source, is_free = np.full(len(needed.place), -1), np.ones(len(old.place), dtype=bool)
    source[there[stays]], is_free[here[stays]] = here[stays], False
    shelves = defaultdict(list)
    for item in sorted(np.unique(old.item[is_free]).tolist(), key=lambda item: reach_m[item]):
        shelves[kind[item]].append(item)
    # The longest need comes first and takes the shortest that will do, which leaves the least to buy.
    for wanted in sorted(np.unique(needed.item[source < 0]).tolist(), key=lambda item: -reach_m[item]):
        for item in (item for item in shelves[kind[wanted]] if reach_m[item] >= reach_m[wanted]):
            gaps, spare = (
                np.flatnonzero((needed.item == wanted) & (source < 0)),
                np.flatnonzero(is_free & (old.item == item)),
            )
            amount = min(len(gaps), len(spare))
            source[gaps[:amount]], is_free[spare[:amount]] = spare[:amount], False
    item_of, phase_of, is_reused = needed.item.copy(), needed.phase.copy(), source >= 0
    item_of[is_reused], phase_of[is_reused] = old.item[source[is_reused]], old.phase[source[is_reused]]
    left = Counter(zip(old.item[is_free].tolist(), old.phase[is_free].tolist(), strict=True))
    return _Stock(needed.place, item_of, phase_of), left


# An installation takes some 100 bytes a link, so few are kept.
@lru_cache(maxsize=4)
def rollout_for(
    sizings: tuple[Sizing, ...], policy: PhasePolicy, switch: str | None, prices: Prices, site: Site
) -> Rollout:
    return Rollout(sizings, policy, bill_for(sizings[-1], switch, prices, site))
