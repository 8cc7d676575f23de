"""The catch of a design that a search proposes: what a buyer should know before choosing it."""

from collections.abc import Iterator
from typing import NamedTuple

from fabric.model.switches import TECHNOLOGY_TITLES, switch_of, technology_of
from fabric.model.units import count, listed, percent, ratio
from fabric.physical.caveats import PATCH_PANELS
from fabric.planning.search.proposals import Proposal
from fabric.planning.study import Study
from fabric.topologies import FAMILIES
from fabric.topologies.node_fit import planes_divide_nics, usual_planes


class Catch(NamedTuple):
    """One drawback of a design: a few words for a table, and the sentence behind them.

    One that `is_in_figures` adds nothing to a verdict, which has counted the design's price and its days of training.
    """

    words: str
    sentence: str
    is_serious: bool = False
    is_in_figures: bool = False


def technology_title(study: Study) -> str:
    technology = technology_of(study.design.switch)
    return TECHNOLOGY_TITLES[technology] if technology else "Generic"


def is_unusual(study: Study) -> bool:
    return any(_of_unusual(study))


def catches_of(study: Study, proposal: Proposal) -> list[Catch]:
    """List a proposed design's catches, the weightiest first. There is always one."""
    catches = list(_of_reference(proposal))
    catches += [catch for of in (_of_unusual, _of_planes, _of_shape, _of_bill, _of_switch) for catch in of(study)]
    if not proposal.is_on_front and not proposal.breaks:
        catches.append(Catch("Costs more", "Another design has as much bandwidth for no more money."))
    sentence = f"None is known but the price, which is at {study.bill.priced_at}."
    only_price = Catch("Price only", sentence, is_in_figures=True)
    return sorted(catches, key=lambda catch: not catch.is_serious) or [only_price]


def _of_reference(proposal: Proposal) -> Iterator[Catch]:
    if proposal.breaks:
        yield Catch("Outside your limits", f"It does not keep to your {listed([*proposal.breaks])}.", is_serious=True)
    if proposal.reference and not proposal.reference.source:
        yield Catch("Rule not checked", "The vendor's rule is recalled, and no source was checked for it.")


def _of_unusual(study: Study) -> Iterator[Catch]:
    node, planes, family = study.sizing.node, study.design.planes, FAMILIES[study.design.family]
    if node and planes > usual_planes(node):
        sentence = f"It has {planes} planes, and vendors build at most {usual_planes(node)} for this node."
        yield Catch(f"Unusual: {planes} planes", sentence, is_serious=True)
    if not family.is_built_on(technology_of(study.design.switch)):
        usual, technology = listed([TECHNOLOGY_TITLES[name] for name in family.built_on]), technology_title(study)
        sentence = f"Vendors build a {family.title} on {usual}. On {technology} you would have to route it yourself."
        yield Catch(f"Unusual on {technology}", sentence, is_serious=True)


def _of_planes(study: Study) -> Iterator[Catch]:
    sizing, planes = study.sizing, study.design.planes
    if planes_divide_nics(sizing):
        parts = count(planes, "switch" if sizing.switch_count == planes else "plane")
        sentence = (
            f"Its {parts} are not joined to each other, and each NIC is on only one, so software must change planes "
            "inside the node."
        )
        yield Catch(f"{parts} not joined", sentence, is_serious=True)
    elif planes > 1:
        yield Catch(f"Traffic over {planes} planes", f"Each NIC must spread its traffic over {planes} separate planes.")


def _of_bill(study: Study) -> Iterator[Catch]:
    bill = study.bill
    for finding in bill.gaps + bill.notes:
        if finding.where == "hall_racks" and bill.floor:
            yield Catch(f"{bill.floor.rack_count:,} racks in one hall", str(finding), is_serious=True)
        elif finding in bill.gaps:
            yield Catch("No price" if bill.cost is None else "Check the bill", str(finding), is_serious=True)
        elif finding.where == PATCH_PANELS:
            yield Catch("Patch panels", str(finding))
    if (warning := study.surplus_warning) is not None:
        yield Catch("Spare hardware", str(warning))


def _of_shape(study: Study) -> Iterator[Catch]:
    sizing, inputs = study.sizing, study.sizing.inputs
    if sizing.efficiency < 1 - 1e-9:
        sentence = f"Across the bisection, each node can count on {percent(sizing.efficiency)} of its line rate."
        yield Catch("Oversubscribed", sentence, is_in_figures=True)
    if sizing.has_one_top_switch:
        top, parted = ("core", "pods") if sizing.cores else ("spine", "leaves")
        yield Catch(
            f"One {top}", f"If its only {top} fails, the {parted} are cut off from each other.", is_serious=True
        )
    if sizing.cores and (taper := int(inputs["leaves_per_pod"]) / int(inputs["spine_up"])) > 1:
        yield Catch("Tapered core", f"The core is tapered {ratio(taper)}, so large jobs should keep to one pod.")
    if sizing.valiant and sizing.long_links:
        technology = technology_of(study.design.switch)
        sentence = "Traffic between groups needs adaptive routing that takes detours"
        lacks = ", which plain Ethernet with ECMP lacks" * (technology == "ethernet")
        yield Catch("Needs adaptive routing", f"{sentence}{lacks}.", is_serious=bool(lacks))
    if sizing.node and sizing.leaves > 1 and sizing.attachment.ports_per_leaf > 1:
        nodes = count(sizing.attachment.nodes_per_rail_group, "node")
        yield Catch(
            "Not rail-optimised",
            f"Without a rail for each NIC, a GPU reaches its peers on only {nodes} through one switch.",
        )


def _of_switch(study: Study) -> Iterator[Catch]:
    if study.design.switch is None:
        yield Catch("No real switch", "The switch is generic, so there is no model to order.")
        return
    switch = switch_of(study.design.switch)
    if switch.technology == "ethernet":
        sentence = "Ethernet reaches these rates only with tuned congestion control and load balancing"
        yield Catch("Needs RoCE tuning", f"{sentence}{', and has no in-switch reduction' * (not switch.reduces)}.")
    if study.bill.lines and study.bill.price_is(study.bill.lines[0]) == "generic assumption":
        yield Catch("Price by formula", f"The price of the {switch.title} is scaled from another switch's.")
