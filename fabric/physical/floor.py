"""The rack of each node and switch of the compute network.

A unit's leaves stand amid its nodes, a pod's or group's spines amid its units, and the cores amid the pods.
Every node that the leaves have ports for has a place, so adding one moves nothing. Places follow from
formulas, so nothing here grows with the fabric until it is asked for.
"""

from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fabric.model.numbers import ceil_div
from fabric.model.site import Site
from fabric.model.sizing import Sizing
from fabric.model.wiring import Ints
from fabric.physical.halls import Halls, hall_starts
from fabric.physical.racks import Load, RackPlan, square_row


class Floor:
    """A bay is one rack of whole units, or the racks of one unit. A block is a pod or group."""

    def __init__(self, sizing: Sizing, rack_plan: RackPlan) -> None:
        self.sizing, self.rack_plan = sizing, rack_plan
        self.planes, self.rails = sizing.topology.planes, sizing.attachment.rails
        self.unit_nodes = sizing.attachment.nodes_per_rail_group
        self._is_one_unit = sizing.leaves == self.rails
        self._lay_out_bay()
        self.block_units = sizing.leaves_per_block // self.rails
        self.blocks = ceil_div(sizing.leaves, sizing.leaves_per_block)
        self.last_block_units = sizing.leaves // self.rails - (self.blocks - 1) * self.block_units
        self.block_spines = sizing.spines // self.blocks
        self.spines_per_rack = rack_plan.rack.holds(rack_plan.spine)
        self.spine_racks = ceil_div(self.block_spines * self.planes, self.spines_per_rack)
        self.core_racks = ceil_div(sizing.core_count, self.spines_per_rack)
        self._bays, self._last_bays = (ceil_div(n, self.bay_units) for n in (self.block_units, self.last_block_units))
        self.block_racks = self._bays * self.bay_racks + self.spine_racks
        self.planned_racks = (
            self.blocks * self.block_racks - (self._bays - self._last_bays) * self.bay_racks + self.core_racks
        )
        self.rack_count = self.planned_racks
        if self._is_one_unit:
            last_used = max(self.node_offsets[sizing.node_count - 1], self.leaf_offsets.max())
            self.rack_count -= self.bay_racks - 1 - int(last_used)
        self.halls = self.halls_on(rack_plan.site)
        self.columns = self.halls.columns

    def halls_on(self, site: Site) -> Halls:
        """These racks within a site's limits. A hall ends between pods or groups if it can, and else between units."""
        sizing = self.sizing
        row_racks = self.rack_plan.racks_per_row(sizing.attachment.nodes_on(sizing.leaves))
        if not (site.hall_racks or site.hall_mw) or not sizing.is_wirable:
            return Halls(site, self.planned_racks, row_racks)
        blocks = self.block_starts(np.arange(self.blocks))
        blocks = np.union1d(blocks, [self.blocks // 2 * self.block_racks])
        bays = np.union1d(blocks, [self.unit_starts, self.unit_starts + self.bay_racks])
        halls = Halls(site, self.planned_racks, row_racks, hall_starts(site, self._planned_kw, (blocks, bays)))
        if halls.hall_count == 1:
            return halls
        return replace(halls, row_racks=min(row_racks, square_row(site, max(halls.racks_by_hall))))

    @cached_property
    def _planned_kw(self) -> NDArray[Any]:
        """The power drawn in each rack, once every place for a node is taken."""
        plan, nodes = self.rack_plan, self.unit_starts[:, None] + self.node_offsets
        racks = (nodes, self.leaf_racks, self.spine_racks_by_block, self.racks_of_cores)
        counts = [np.bincount(places.ravel(), minlength=self.planned_racks) for places in racks]
        kw: NDArray[Any] = np.array([plan.node.kw, plan.leaf.kw, plan.spine.kw, plan.spine.kw]) @ np.array(counts)
        return kw

    def _lay_out_bay(self) -> None:
        rack_plan, nodes, leaves = self.rack_plan, self.unit_nodes, self.planes * self.rails
        per_rack, leaves_per_rack = rack_plan.nodes_per_rack, rack_plan.rack.holds(rack_plan.leaf)
        whole = Load(*(a + b for a, b in zip(rack_plan.node.times(nodes), rack_plan.leaf.times(leaves), strict=True)))
        self.bay_units = max(1, min(rack_plan.rack.holds(whole), per_rack // nodes))
        leaf_racks = ceil_div(leaves, leaves_per_rack)
        taken = rack_plan.leaf.times(leaves - (leaf_racks - 1) * leaves_per_rack)
        beside = max(
            0,
            min(per_rack, Load(rack_plan.rack.units - taken.units, rack_plan.rack.kw - taken.kw).holds(rack_plan.node)),
        )
        # An NVLink domain is not broken up to fill the leaves' rack.
        beside = nodes if beside >= nodes else beside - beside % self.sizing.attachment.nodes_per_domain
        node_racks = ceil_div(nodes - beside, per_rack)
        # A lone unit fills its racks from the leaves onwards, so that a few nodes leave no gap.
        before = 0 if self._is_one_unit else node_racks // 2
        later = np.arange(nodes) - before * per_rack
        self.bay_racks = node_racks + leaf_racks
        self.node_offsets: Ints = before + np.where(
            later < 0, later // per_rack, leaf_racks + np.where(later < beside, -1, (later - beside) // per_rack)
        )
        self.leaf_offsets: Ints = (before + np.arange(leaves) // leaves_per_rack).reshape(self.planes, self.rails)

    def block_starts(self, block: Ints) -> Ints:
        return block * self.block_racks + (block >= self.blocks // 2) * self.core_racks

    def _bays_before_spines(self, block: Ints) -> Ints:
        return np.where(block == self.blocks - 1, self._last_bays // 2, self._bays // 2)

    @cached_property
    def unit_starts(self) -> Ints:
        block, unit = np.divmod(np.arange(self.sizing.leaves // self.rails), self.block_units)
        bay = unit // self.bay_units
        starts: Ints = self.block_starts(block) + bay * self.bay_racks
        return starts + (bay >= self._bays_before_spines(block)) * self.spine_racks

    @cached_property
    def leaf_racks(self) -> Ints:
        """Each leaf's rack, by plane and leaf."""
        return (self.unit_starts[None, :, None] + self.leaf_offsets[:, None, :]).reshape(self.planes, -1)

    @cached_property
    def spine_racks_by_block(self) -> Ints:
        """Each spine's rack, by plane, block and spine of the block."""
        block = np.arange(self.blocks)
        first = self.block_starts(block) + self._bays_before_spines(block) * self.bay_racks
        offsets = np.arange(self.planes * self.block_spines) // self.spines_per_rack
        return first[None, :, None] + offsets.reshape(self.planes, 1, self.block_spines)

    @cached_property
    def racks_of_cores(self) -> Ints:
        """Each core's rack, by plane and core."""
        places = np.arange(self.sizing.core_count) // self.spines_per_rack
        return (self.blocks // 2 * self.block_racks + places).reshape(self.planes, self.sizing.cores)

    def device_racks(self, node_count: int) -> Ints:
        """Each device's rack, in the wiring's order: each plane's switches, then so many nodes."""
        spines = self.spine_racks_by_block.reshape(self.planes, self.sizing.spines)
        nodes = (self.unit_starts[: ceil_div(node_count, self.unit_nodes), None] + self.node_offsets).ravel()
        switches = np.hstack([self.leaf_racks, spines, self.racks_of_cores]).ravel()
        return np.concatenate([switches, nodes[:node_count]])
