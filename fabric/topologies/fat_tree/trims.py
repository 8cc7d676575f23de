"""What a fat tree may have too much of. No trim takes away a link that its nodes could fill."""

from collections.abc import Iterator
from math import ceil

from fabric.model.numbers import ceil_div
from fabric.model.units import count
from fabric.topologies.attachment import empty_leaves_text
from fabric.topologies.family import Trim
from fabric.topologies.fat_tree.review import spine_use_text
from fabric.topologies.fat_tree.tree import POD_FIELDS, FatTree

# An awkward count of uplinks needs many switches above it, so a few more than enough are tried too.
_COUNTS_TRIED = 16
_NO_PODS = dict.fromkeys(POD_FIELDS)


def tree_trims(tree: FatTree) -> Iterator[Trim]:
    topology = tree.topology
    if tree.leaves > tree.leaves_in_use:
        options = [{"leaves": None}, {"leaves": None, "spines": None, "cores": None}]
        if tree.tier_count == 3:
            options = [option | _NO_PODS for option in options] + options
        yield Trim(empty_leaves_text(tree), options)
    if tree.tier_count == 3 and tree.leaves <= tree.spine_radix:
        idle = f"All nodes are in one pod, so the {count(tree.core_count, 'core')} can carry nothing."
        needless = f"Two tiers can join {count(tree.leaves, 'leaf')}, so the third is not needed."
        yield Trim(idle if tree.pods == 1 else needless, [{"tiers": None} | _NO_PODS])
    if tree.up_ports > (needed := _links_for(tree, tree.fullest_leaf_endpoints)):
        yield _leaf_uplinks(tree, needed)
    if tree.tier_count == 3:
        in_pod = _links_for(tree, tree.endpoints_on_first(tree.leaves_per_pod))
        if tree.spine_up > (needed := min(tree.leaves_per_pod, ceil_div(in_pod, tree.up_ports))):
            counts = range(needed, tree.spine_up)[:_COUNTS_TRIED]
            yield Trim(
                f"Each spine has {tree.spine_up} uplinks, and its pod can fill only {needed}.",
                [{"spine_up": each, "cores": None} for each in counts],
            )
    if topology.spines:
        yield Trim(spine_use_text(tree), [{"spines": None}])
    if topology.cores:
        yield Trim(f"Fewer than {count(tree.cores, 'core')} have ports for all uplinks.", [{"cores": None}])


def _links_for(tree: FatTree, endpoints: int) -> int:
    """The links between switches that so many endpoints can fill."""
    return ceil(endpoints * tree.endpoint_gbyte_s / tree.link_gbyte_s - 1e-9)


def _leaf_uplinks(tree: FatTree, needed: int) -> Trim:
    """Trim a leaf's uplinks. Down ports that no node uses go too, so that the ratio shown is the true one."""
    used = ceil_div(tree.fullest_leaf_endpoints, tree.topology.split)
    return Trim(
        f"Each leaf has {tree.up_ports} uplinks, and its nodes can fill only {needed}.",
        [
            {"down": down, "up": up, "spines": None, "cores": None}
            for up in range(needed, tree.up_ports)[:_COUNTS_TRIED]
            for down in dict.fromkeys((used, tree.down_ports))
        ],
    )
