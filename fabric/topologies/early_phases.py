"""Size the early phases of a fabric that is bought in steps."""

from dataclasses import replace

from fabric.model.phasing import SPINES_FIRST, PhasePolicy
from fabric.model.sizing import Sizing
from fabric.topologies import size, size_if_possible


def phase_sizings(whole: Sizing, node_counts: tuple[int, ...], policy: PhasePolicy) -> tuple[Sizing, ...]:
    """Size the fabric after each phase, ending with the whole. A count as large as the whole's is passed over."""
    return (*(_early(whole, nodes, policy) for nodes in node_counts if nodes < whole.node_count), whole)


def _early(whole: Sizing, nodes: int, policy: PhasePolicy) -> Sizing:
    """Keep the whole's shape on fewer leaves. Bought as needed, the switches above them shrink too."""
    as_whole = whole.topology.varied(**whole.resolved | {"nodes": nodes, "leaves": None})
    if policy != SPINES_FIRST:
        freed = dict.fromkeys(("tiers", "spines", "cores", "groups"))
        fewest = size_if_possible(as_whole.varied(**freed))
        # Where the whole has fewer switches than wire evenly, an earlier phase has no more.
        if fewest and fewest.spines <= whole.spines and fewest.cores <= whole.cores:
            return replace(fewest, whole=whole)
    return replace(size(as_whole), whole=whole)
