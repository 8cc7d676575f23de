"""Three designs to start from: the vendor's reference, and the sound ones that most often compete with it."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Literal, NamedTuple

from fabric.model.errors import FabricError
from fabric.model.prices import Prices
from fabric.model.site import Site
from fabric.planning.search.find import find
from fabric.planning.search.front import Progress
from fabric.planning.search.proposals import Proposal, design_of
from fabric.planning.search.reference import Reference, reference_for
from fabric.planning.search.requirement import Requirement
from fabric.planning.search.setups import Setup
from fabric.planning.study import Study
from fabric.topologies.node_fit import planes_divide_nics

SHORTLIST_LENGTH = 3
Role = Literal["reference", "same switch", "any switch"]


class Candidate(NamedTuple):
    """A shortlisted design: the reference, or the cheapest sound one with `least_efficiency` on its role's switches."""

    proposal: Proposal
    role: Role
    least_efficiency: float = 1


def shortlist(
    asked: Requirement, prices: Prices, site: Site, progress: Progress = lambda _: None
) -> tuple[Candidate, ...]:
    """The first is the baseline. There are fewer than three where the cluster is too small to leave a choice."""
    reference = reference_for(asked)
    if reference and not asked.allows(reference.switch):
        reference = None
    candidates = []
    if reference:
        design = design_of(Setup(reference.switch, reference.sizing.topology), asked)
        candidates.append(Candidate(Proposal(design, is_on_front=False, reference=reference), "reference"))
    reason = ""
    for role, narrowed in _searches(asked, reference):
        if len(candidates) == SHORTLIST_LENGTH:
            break
        found = find(narrowed, prices, site, lambda share: progress((len(candidates) + share) / SHORTLIST_LENGTH))
        reason = reason or found.reason
        rivals = [Study(each.proposal.design, prices=prices, site=site) for each in candidates]
        for design in found.designs:
            study = Study(design, prices=prices, site=site)
            if _is_sound(study):
                if not any(_is_alike(study, rival) for rival in rivals):
                    candidates.append(Candidate(Proposal(design), role, narrowed.min_efficiency))
                break
    if not candidates:
        raise FabricError(f"No sound design was found. {reason or 'The Find page lists those with a catch.'}")
    return tuple(candidates)


def _searches(asked: Requirement, reference: Reference | None) -> Iterator[tuple[Role, Requirement]]:
    """Yield the searches, best first. All keep the vendor's family and rails, which its software is tuned for."""
    if reference:
        topology = reference.sizing.topology
        asked = replace(asked, families=(topology.family,), fixed=(*asked.fixed, ("rails", topology.rails)))
        same = replace(asked, switches=(reference.switch,), fixed=(*asked.fixed, ("planes", topology.planes)))
    else:
        asked = replace(asked, families=asked.families or ("fat-tree",))
    for of_reference, efficiency in ((True, 1 / 2), (False, 1), (False, 1 / 2), (True, 1 / 4), (False, 1 / 4)):
        if not of_reference:
            yield "any switch", replace(asked, min_efficiency=efficiency)
        elif reference:
            yield "same switch", replace(same, min_efficiency=efficiency)


def _is_sound(study: Study) -> bool:
    """Whether a design is priced in full, has nothing to spare, and joins all NICs by more than one top switch."""
    is_divided = planes_divide_nics(study.sizing) or study.sizing.has_one_top_switch
    return not (study.bill.gaps or study.surplus_warning or is_divided)


def _is_alike(study: Study, other: Study) -> bool:
    """One switch model and nearly one bandwidth leave nothing to decide, unless the design is a tenth cheaper."""
    is_near = abs(study.sizing.efficiency - other.sizing.efficiency) < 0.1
    is_cheaper = (study.bill.cost or 0) < 0.9 * (other.bill.cost or 0)
    return is_near and not is_cheaper and study.design.switch == other.design.switch
