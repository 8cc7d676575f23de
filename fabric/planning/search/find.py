"""A search's answer: the designs that it proposes, or what binds and the nearest miss."""

from dataclasses import dataclass, replace

from fabric.model.adapters import adapter_of
from fabric.model.parts import Part
from fabric.model.prices import PLANNING_PRICES, Prices
from fabric.model.site import Site
from fabric.model.switches import switch_of
from fabric.model.units import listed
from fabric.physical.hardware import Hardware, hardware_of
from fabric.physical.media import cheapest, grade_count
from fabric.planning.design import Design
from fabric.planning.search.front import Progress, Search
from fabric.planning.search.miss import miss_of
from fabric.planning.search.proposals import Proposal, proposals_of
from fabric.planning.search.requirement import Requirement
from fabric.planning.search.setups import setups

_MOST_NAMED = 6


def unpriced_warning(requirement: Requirement, prices: Prices) -> str:
    """Name the parts that a missing figure keeps out of the search. A wattage matters only under a limit on power."""

    def is_lacking(part: Part) -> bool:
        lacks_watts = bool(requirement.max_power_kw) and prices.figure(part, "watts") is None
        return lacks_watts or prices.basis(part) == "missing"

    if prices.per_usd and all(value is not None for _, value in prices.edits):
        return ""
    tried = dict.fromkeys(hardware_of(setup.topology, setup.switch) for setup in setups(requirement))
    parts = [part for hardware in tried for part in (hardware.leaf.part, hardware.spine.part)]
    parts += [part for hardware in tried if not is_lacking(hardware.leaf.part) for part in _usual_media(hardware)]
    names = [part.id for part in dict.fromkeys(parts) if is_lacking(part)]
    if not names:
        return ""
    if len(names) > _MOST_NAMED:
        names[_MOST_NAMED - 1 :] = [f"{len(names) - _MOST_NAMED + 1} more parts"]
    return (
        f"Designs may be missing: the search could not use {listed(names)}, for lack of a price"
        f"{' or a wattage' * bool(requirement.max_power_kw)}. Give the missing figures"
        f"{f', or a rate for {prices.currency}' * (not prices.per_usd)}."
    )


def _usual_media(hardware: Hardware) -> list[Part]:
    spans = hardware.to_nodes, hardware.between_switches(), hardware.between_switches(hardware.ports_per_cage)
    choices = [cheapest(span, grade, PLANNING_PRICES) for span in spans for grade in range(0, grade_count(), 2)]
    return [article.part for choice in choices if choice for article in choice.articles()]


@dataclass(frozen=True)
class Found:
    """If the front is empty, `binding` names the constraint and `reason` words it.

    `warning` names the parts that were kept out of the search.
    """

    proposals: tuple[Proposal, ...]
    candidate_count: int
    priced_count: int
    doubt: float
    binding: str = ""
    reason: str = ""
    nearest: Design | None = None
    warning: str = ""

    @property
    def designs(self) -> tuple[Design, ...]:
        """The whole front, cheapest first."""
        return tuple(proposal.design for proposal in self.proposals if proposal.is_on_front)

    @property
    def folded_count(self) -> int:
        return sum(proposal.is_folded for proposal in self.proposals)

    def listed(self, *, unfolded: bool = False) -> list[Proposal]:
        return [proposal for proposal in self.proposals if unfolded or not proposal.is_folded]


def find(requirement: Requirement, prices: Prices, site: Site, progress: Progress = lambda _: None) -> Found:
    front = Search(requirement, prices, site).run(progress)
    proposals = proposals_of(front.points, requirement, prices, site)
    warning = " ".join(filter(None, (unpriced_warning(requirement, prices), _unspoken_warning(requirement))))
    found = Found(proposals, front.candidate_count, front.priced_count, front.doubt, warning=warning)
    if front.points:
        return found
    binding, reason, nearest = miss_of(requirement, prices, site)
    return replace(found, binding=binding, reason=reason, nearest=nearest)


def _unspoken_warning(asked: Requirement) -> str:
    """Name the switches that were asked for and left out, because the node's NICs cannot talk to them."""
    adapter, named = adapter_of(asked.node), [switch_of(name) for name in asked.switches]
    unspoken = [switch.title for switch in named if not adapter.speaks(switch.technology)]
    if len(unspoken) in (0, len(named)):
        return ""
    return f"The search left out the {listed(unspoken)}, which the node's NICs cannot talk to."
