"""Warnings and notes about a fat tree that can be wired."""

from fabric.model.findings import Finding
from fabric.model.numbers import ceil_div
from fabric.model.units import count, listed, ratio
from fabric.topologies.attachment import BrokenLimit
from fabric.topologies.fat_tree.sizing import fewest_even, size_fat_tree
from fabric.topologies.fat_tree.tree import POD_FIELDS, FatTree


def review_fat_tree(tree: FatTree) -> list[Finding]:
    checks = (
        _third_tier,
        _tapered_core,
        _uneven,
        _half_empty_spines,
        _idle_port_saves_spines,
        _idle_port_saves_leaves,
        _half_empty_cores,
        _unused_pod_fields,
    )
    return [finding for check in checks if (finding := check(tree))]


def _third_tier(tree: FatTree) -> Finding | None:
    if tree.tier_count < 3 or tree.topology.tiers:
        return None
    return Finding(
        f"Two tiers end at {tree.spine_radix:,} leaves, so this design has a third tier: "
        f"{count(tree.pods, 'pod')} under {count(tree.cores, 'core')}"
        f"{' in each plane' if tree.topology.planes > 1 else ''}.",
        "tiers",
        level="note",
    )


def _tapered_core(tree: FatTree) -> Finding | None:
    if tree.spine_up >= min(tree.leaves_per_pod, tree.leaves) or tree.pods == 1:
        return None
    return Finding(
        f"The core is tapered {ratio(tree.leaves_per_pod / tree.spine_up)}, on top of the leaves' own ratio: "
        f"a spine has {count(tree.spine_up, 'uplink')} for {count(tree.leaves_per_pod, 'leaf')}.",
        "spine_up",
        level="note",
    )


def _idle_port_saves_spines(tree: FatTree) -> Finding | None:
    """Note where idle ports would save spines as uplinks: 42:21 takes 21 spines where 42:22 takes 11."""
    all_up = tree.topology.radix - tree.down_ports
    if tree.tier_count != 2 or tree.topology.spines or _half_empty_spines(tree):
        return None
    if (spines := fewest_even(tree.leaves, all_up, tree.spine_radix)) >= tree.spines:
        return None
    return Finding(
        f"Each leaf has {count(all_up - tree.up_ports, 'idle port')}.",
        "up",
        f"A split of {tree.down_ports}:{all_up} gives more bandwidth on {count(spines, 'spine')}, not {tree.spines}.",
        {"up": None},
        level="note",
    )


def _idle_port_saves_leaves(tree: FatTree) -> Finding | None:
    """Note where one more down port would save leaves: on 8 rails at 42:21, the last 4 of 256 nodes take 8."""
    topology, down = tree.topology, tree.down_ports + 1
    if not topology.nodes or topology.leaves or tree.attachment.rails == 1 or down + tree.up_ports > topology.radix:
        return None
    try:
        fuller = size_fat_tree(topology.varied(down=down, up=tree.up_ports))
    except BrokenLimit:
        return None
    if fuller.leaves >= tree.leaves or fuller.switch_count >= tree.switch_count:
        return None
    return Finding(
        f"With one idle port of each leaf in use, at {fuller.down_up}, these nodes fit on "
        f"{count(fuller.leaf_count, 'leaf')}, not {tree.leaf_count:,}.",
        "down",
        fix={"down": down, "up": tree.up_ports},
        level="note",
    )


def _uneven(tree: FatTree) -> Finding | None:
    if tree.is_even:
        return None
    if tree.tier_count == 2:
        field, owner, uplinks, counted, above = "spines", "leaf", tree.up_ports, tree.counted_up, tree.spines
        even = fewest_even(tree.leaves, uplinks, tree.spine_radix)
    else:
        field, owner, uplinks, counted = "cores", "spine", tree.spine_up, tree.counted_spine_up
        above = tree.cores_per_group
        even = tree.up_ports * fewest_even(tree.pods, uplinks, tree.spine_radix)
    return Finding(
        f"A {owner}'s {uplinks} uplinks are dealt unevenly over {above} {field}, so the figures count only "
        f"{counted} of them.",
        field,
        f"It wires evenly with {count(even, field.removesuffix('s'))}.",
        {field: None},
        on_infiniband="OpenSM's ftree routing rejects uneven bundles.",
    )


def spine_use_text(tree: FatTree) -> str:
    """How full the spines of two tiers are."""
    state = "under half full" if 2 * tree.switch_links < tree.spines * tree.spine_radix else "not full"
    used = ceil_div(tree.switch_links, tree.spines)
    return f"The {tree.spines} spines are {state}: each uses {used} of its {tree.spine_radix} ports."


def _half_empty_spines(tree: FatTree) -> Finding | None:
    if tree.tier_count != 2 or tree.spines == 1 or 2 * tree.switch_links >= tree.spines * tree.spine_radix:
        return None
    what = spine_use_text(tree)
    if tree.spines > (fewest := fewest_even(tree.leaves, tree.up_ports, tree.spine_radix)):
        return Finding(what, "spines", f"It wires evenly with {count(fewest, 'spine')}.", {"spines": None})
    better = _nearest_split_with_fewer_spines(tree)
    if better is None:
        return Finding(what, "up")
    fix = {field: getattr(better.topology, field) for field in ("down", "up", "spines")}
    return Finding(
        what,
        "up",
        f"A split of {better.down_ports}:{better.up_ports} needs {count(better.spines, 'spine')}.",
        {field: value for field, value in fix.items() if value != getattr(tree.topology, field)},
    )


def _nearest_split_with_fewer_spines(tree: FatTree) -> FatTree | None:
    """Move the uplinks one port at a time; down ports change only where they must or were all the rest."""
    radix = tree.topology.radix
    uses_all_ports = tree.down_ports + tree.up_ports == radix
    for distance in range(1, radix):
        better = []
        for up in (tree.up_ports + distance, tree.up_ports - distance):
            if not 0 < up < radix:
                continue
            down = radix - up if uses_all_ports else min(tree.down_ports, radix - up)
            try:
                other = size_fat_tree(
                    tree.topology.varied(down=down, up=up if down + up < radix else None, spines=None)
                )
            except BrokenLimit:
                continue
            if other.tier_count == 2 and other.spines < tree.spines:
                better.append(other)
        if better:
            return min(better, key=lambda other: other.spines)
    return None


def _half_empty_cores(tree: FatTree) -> Finding | None:
    if tree.tier_count != 3 or tree.topology.cores or tree.cores_per_group == 1:
        return None
    used_ports = tree.pods * tree.spine_up // tree.cores_per_group
    if 2 * used_ports >= tree.spine_radix:
        return None
    return Finding(
        f"The {tree.cores:,} cores are under half full: each uses {used_ports} of its {tree.spine_radix} ports.",
        "spine_up",
        "A count of spine uplinks with more divisors needs fewer.",
    )


def _unused_pod_fields(tree: FatTree) -> Finding | None:
    unused = [field for field in POD_FIELDS if getattr(tree.topology, field)]
    if tree.tier_count == 3 or not unused:
        return None
    return Finding(
        f"This design has {count(tree.tier_count, 'tier')}, so {listed(unused)} had no effect.",
        unused[0],
        "Set tiers to 3 to build pods at this size.",
    )
