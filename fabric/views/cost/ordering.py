"""What whoever orders or installs from a file must know, since the file travels without the Cost page."""

from fabric.model.cluster import COMPUTE
from fabric.model.findings import Finding
from fabric.model.units import money
from fabric.physical.caveats import PATCH_PANELS
from fabric.planning.study import Study


def order_caveats(study: Study) -> list[Finding]:
    """The bill's warnings and notes that bear on which parts are needed, the gravest first."""
    bill = study.bill
    if bill.refusal:
        return []
    found = [each for each in bill.gaps if each.where != "prices"]
    notes = (each for each in bill.notes if each.where != "prices")
    found += sorted(notes, key=lambda each: each.where != PATCH_PANELS)
    if study.network in (None, COMPUTE):
        return found
    # Another network shares the compute network's floor, and none of its parts.
    return [each for each in found if each.where in ("site", "hall_racks")]


def cumulative_bill(study: Study) -> str:
    """Warn that the bill of a later phase also holds the orders before it."""
    bill, phase = study.bill, study.phase
    if phase == 1 or bill.refusal:
        return ""
    words = f"The bill is cumulative, up to phase {phase}. Each row's phase says which order it is in"
    if not (costs := bill.phase_costs):
        return f"{words}."
    # A network that is complete early has no cost for the later phases.
    own, currency = costs[phase - 1] if phase <= len(costs) else 0, bill.prices.currency
    return f"{words}: phase {phase} orders {money(own, currency)} of the {money(bill.cost, currency)}."


def cumulative_cables(study: Study) -> str:
    words = f"The lists hold every cable up to phase {study.phase}. The phase column says when each is pulled."
    return words * (study.phase > 1)
