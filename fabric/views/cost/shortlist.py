"""A shortlist as pinned designs, each with a short name and a note that says why it is there."""

from collections.abc import Sequence
from dataclasses import replace

from fabric.model.switches import switch_of
from fabric.model.units import percent, ratio
from fabric.planning.design import Design
from fabric.planning.search.shortlist import Candidate
from fabric.planning.study import Study
from fabric.planning.workspace import Workspace
from fabric.topologies import FAMILIES
from fabric.views.cost.catches import technology_title

_WHY = "Why it was proposed"


def proposed_pins(workspace: Workspace) -> list[Design]:
    return [design for design in workspace.pinned if _WHY in dict(design.notes)]


def with_shortlist(workspace: Workspace, candidates: Sequence[Candidate]) -> Workspace:
    """Pin the candidates in place of an earlier shortlist. The first becomes the baseline, and is opened."""
    earlier = proposed_pins(workspace)
    workspace = replace(workspace, pinned=tuple(pin for pin in workspace.pinned if pin not in earlier), baseline=0)
    for place, candidate in enumerate(candidates):
        design = candidate.proposal.design.replace(name=_name(candidate), notes={_WHY: _reason(candidate)})
        workspace = workspace.with_pin(design, place)
    return replace(workspace, baseline=0).opened(workspace.pinned[0].replace(name=None, notes=None))


def _name(candidate: Candidate) -> str:
    if reference := candidate.proposal.reference:
        return f"{reference.vendor}'s reference"
    study = Study(candidate.proposal.design)
    if study.sizing.defining_ratio:
        # A few spare uplinks are still 1:1, and a tapered core counts like thin uplinks.
        return f"{technology_title(study)} at {ratio(max(study.sizing.defining_ratio, 1 / study.sizing.efficiency))}"
    return f"{technology_title(study)} at {percent(study.sizing.efficiency)}"


def _reason(candidate: Candidate) -> str:
    design, reference = candidate.proposal.design, candidate.proposal.reference
    if reference:
        return f"The vendor's own rule at this size. Source: {reference.source or 'recalled, and not checked'}."
    share = "full" if candidate.least_efficiency == 1 else f"at least {percent(candidate.least_efficiency)} of full"
    kind = FAMILIES[design.family].title.lower() + f" with {design.rails} rails" * (design.rails > 1)
    switches = "the reference's switch" if candidate.role == "same switch" else "any usual switch"
    model = f": the {switch_of(design.switch).title}" if design.switch else ""
    return f"The cheapest sound {kind} that has {share} bandwidth, on {switches}{model}."
