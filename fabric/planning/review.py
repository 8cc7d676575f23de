"""Gather a design's warnings and notes from its family, its phases and its other networks."""

from dataclasses import replace
from typing import TYPE_CHECKING

from fabric import topologies
from fabric.model.findings import Finding
from fabric.model.phasing import phase_counts
from fabric.model.switches import technology_of
from fabric.topologies.attachment import empty_leaves_text

if TYPE_CHECKING:
    from fabric.planning.study import Study


def design_findings(study: "Study") -> list[Finding]:
    """The warning about surplus hardware comes first, in place of the findings that it repeats."""
    technology, surplus = technology_of(study.design.switch), study.surplus_warning
    reviewed = [*_lost_phases(study), *(finding.on(technology) for finding in topologies.review(study.sizing))]
    if study.shares_compute:
        # Other pools may stand on the leaves that the main pool leaves empty.
        reviewed = [finding for finding in reviewed if finding.what != empty_leaves_text(study.sizing)]
    if study.cluster:
        from fabric.planning.cluster import cluster_findings

        reviewed += cluster_findings(study)
    if study.sizing.whole:
        # The inputs that a fix would change are those of the whole.
        reviewed = [replace(finding, fix={}) for finding in reviewed]
    return [surplus, *(other for other in reviewed if other.what not in surplus.what)] if surplus else reviewed


def _lost_phases(study: "Study") -> list[Finding]:
    counts, nodes = phase_counts(study.design.phase_nodes), study.sizings[-1].node_count
    if len(counts) < len(study.sizings):
        return []
    what = f"Phases of {counts[len(study.sizings) - 1]:,} nodes or more are left out: the whole design has {nodes:,}."
    fix = {"phase_nodes": " ".join(str(count) for count in counts if count < nodes) or None}
    return [Finding(what, "phase_nodes", "List only the phases before the last.", fix)]
