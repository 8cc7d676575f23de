"""Cost, power and growth in words."""

from fabric.model.units import count, money, power
from fabric.physical.bill import Bill
from fabric.physical.growth import Growth
from fabric.views.wording import MARKS


def marked_power(bill: Bill) -> str:
    return MARKS[bill.power_is] * (bill.power_kw is not None) + power(bill.power_kw)


def per(value: float | None, amount: float | None) -> float | None:
    return None if value is None or not amount else value / amount


def marked_money(bill: Bill, amount: float | None, *, exact: bool = False) -> str:
    """Word a sum that follows from the bill's cost, with that cost's mark of certainty."""
    return MARKS[bill.cost_is] * (amount is not None) + money(amount, bill.prices.currency, exact=exact)


def marked_cost(bill: Bill, *, exact: bool = False) -> str:
    return marked_money(bill, bill.cost, exact=exact)


def growth_sentences(growth: Growth, currency: str) -> list[str]:
    price = "an unknown sum" if growth.cost is None else money(growth.cost, currency)
    floors = [
        f"Each design has a floor of its own, so {count(growth.moved_devices, 'device')} would change racks; "
        "as phases of one design, none would."
    ] * bool(growth.moved_devices)
    if not growth.moved_links:
        return [f"Buy parts for {price}. No live link has to move.", *floors]
    sentences = [
        f"Buy parts for {price}, and move {growth.moved_links:,} of the {count(growth.live_links, 'live link')} "
        "between switches."
    ]
    if (early := growth.early) and early.moved_links < growth.moved_links:
        extra = "an unknown sum" if early.extra_cost is None else money(abs(early.extra_cost), currency)
        rest = ", with the spines and links that a third tier needs," * early.adds_tier
        effect = f"takes {extra} off" if (early.extra_cost or 0) < 0 else f"adds {extra} to"
        moving = f"only {early.moved_links:,} have" if early.moved_links else "none has"
        sentences.append(
            f"Buying all {early.amount:,} {early.what} at the start{rest} {effect} the first order, "
            f"and then {moving} to move."
        )
    return sentences + floors
