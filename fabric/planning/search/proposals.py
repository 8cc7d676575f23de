"""The points of a front as named designs, with near-duplicates folded and the vendor's own among them."""

from collections import Counter
from dataclasses import dataclass

from fabric.model.prices import Prices
from fabric.model.site import Site
from fabric.model.switches import switch_of
from fabric.model.topology import FIELDS
from fabric.model.units import count
from fabric.physical.bill import bill_for
from fabric.planning.design import Design
from fabric.planning.search.front import Point
from fabric.planning.search.reference import Reference, reference_for
from fabric.planning.search.requirement import Requirement
from fabric.planning.search.setups import Setup
from fabric.topologies import FAMILIES, size, size_if_possible

NEAR_COST_SHARE, NEAR_BANDWIDTH_SHARE = 0.03, 0.05


@dataclass(frozen=True)
class Proposal:
    """A design of the front, or the vendor's reference design, or both. `breaks` names the limits it is outside."""

    design: Design
    is_on_front: bool = True
    is_folded: bool = False
    reference: Reference | None = None
    breaks: tuple[str, ...] = ()


def proposals_of(points: list[Point], asked: Requirement, prices: Prices, site: Site) -> tuple[Proposal, ...]:
    """Name the designs of a front, cheapest first. A reference that is outside the limits comes last."""
    designs, folded = _told_apart([design_of(point.setup, asked) for point in points]), _folded(points)
    proposals = [Proposal(design, is_folded=place in folded) for place, design in enumerate(designs)]
    if (reference := reference_for(asked)) is None:
        return tuple(proposals)
    switch, sizing = reference.switch, reference.sizing
    design = design_of(Setup(switch, sizing.topology), asked)
    design = design.replace(name=f"{reference.vendor}'s reference: {design.name}")
    for place, point in enumerate(points):
        if point.setup.switch == switch and size(point.setup.topology).inputs == sizing.inputs:
            proposals[place] = Proposal(design, reference=reference)
            return tuple(proposals)
    bill = bill_for(sizing, switch, prices, site)
    breaks = asked.broken_by(bill)
    place = len(points) if breaks or bill.cost is None else sum(point.cost <= bill.cost for point in points)
    proposals.insert(place, Proposal(design, is_on_front=False, reference=reference, breaks=breaks))
    return tuple(proposals)


def _folded(points: list[Point]) -> set[int]:
    """The places of those that a kept one is near in both cost and bandwidth. The cheapest and the fastest stay."""

    def is_near(slower: Point, faster: Point) -> bool:
        is_near_cost = faster.cost <= slower.cost * (1 + NEAR_COST_SHARE)
        return is_near_cost and faster.gbyte_s <= slower.gbyte_s * (1 + NEAR_BANDWIDTH_SHARE)

    folded, kept = set(), len(points) - 1
    for place in range(len(points) - 2, 0, -1):
        if is_near(points[place], points[kept]) or is_near(points[0], points[place]):
            folded.add(place)
        else:
            kept = place
    return folded


def design_of(setup: Setup, asked: Requirement) -> Design:
    """Searched fields go back on auto where auto gives the same, so that the design can be edited and grown."""
    topology, sizing = setup.topology, size(setup.topology)
    for field in ("spine_up", "leaves_per_pod", "tiers", "up", "global_ports"):
        if getattr(topology, field) is not None and field not in dict(asked.fixed):
            plainer = size_if_possible(topology.varied(**{field: None}))
            topology = plainer.topology if plainer and plainer.inputs == sizing.inputs else topology
    model = switch_of(setup.switch).title if setup.switch else f"{topology.radix}-port switches"
    inputs = sizing.inputs
    words = (
        f"{FAMILIES[topology.family].title} {sizing.down_up} on {model}",
        f"{topology.planes} planes" * (topology.planes > 1),
        f"{topology.rails} rails" * (topology.rails > 1),
        f"core {inputs['leaves_per_pod']}:{inputs['spine_up']}" if topology.spine_up and sizing.cores else "",
    )
    fields = {field: getattr(topology, field) for field in FIELDS}
    return Design(name=", ".join(filter(None, words)), switch=setup.switch, **fields)


def _told_apart(designs: list[Design]) -> list[Design]:
    """Designs with one split on one switch still differ in shape."""
    uses = Counter(design.name for design in designs)
    return [
        design.replace(name=f"{design.name}, {count(size(design.topology).switch_link_count, 'switch link')}")
        if uses[design.name] > 1
        else design
        for design in designs
    ]
