"""The warning about hardware that adds no bandwidth, with what leaving it out saves."""

from typing import TYPE_CHECKING

from fabric.model.errors import DesignError
from fabric.model.findings import Finding
from fabric.model.sizing import Sizing
from fabric.model.units import count, listed, money
from fabric.topologies.surplus import surplus_of

if TYPE_CHECKING:
    from fabric.planning.study import Study

_MOST_REASONS = 2


def surplus_warning(study: "Study") -> Finding | None:
    """Warn of surplus hardware, unless there is none or the leaner fabric costs no less at these prices."""
    if study.sizing.whole or study.shares_compute or (surplus := surplus_of(study.sizing)) is None:
        return None
    try:
        lean_bill = study.varied(**surplus.fix).totals
    except DesignError:
        # What the main pool could spare, the cluster's other pools need.
        return None
    bill = study.totals
    fewer = _fewer_parts(bill.sizing, surplus.lean)
    remedy = f"With {fewer}, no rate is lower"
    if bill.cost is not None and lean_bill.cost is not None:
        if lean_bill.cost >= bill.cost:
            return None
        about = "about " * (bill.cost_is != "exact" or lean_bill.cost_is != "exact")
        saving, cost = (money(amount, bill.prices.currency) for amount in (bill.cost - lean_bill.cost, lean_bill.cost))
        remedy = f"Save {about}{saving}: with {fewer}, the fabric costs {about}{cost} and no rate is lower"
    what = " ".join(surplus.reasons[:_MOST_REASONS])
    remedy += ". Keep them only for growth or to ride out failures."
    return Finding(what, next(iter(surplus.fix)), remedy, surplus.fix)


def _fewer_parts(sizing: Sizing, lean: Sizing) -> str:
    fewer = {
        "fewer switch": sizing.switch_count - lean.switch_count,
        "fewer link": sizing.switch_link_count - lean.switch_link_count,
    }
    return listed([count(amount, noun) for noun, amount in fewer.items() if amount])
