"""A bill's power in words, marked where it is an estimate."""

from fabric.model.units import power
from fabric.physical.bill import Bill
from fabric.physical.caveats import estimated_figures


def power_mark(bill: Bill) -> str:
    """For a closed form, or where no source gives the wattage of the switch that is named."""
    return "" if bill.is_laid_out and "watts" not in estimated_figures(bill.switch, bill.prices) else "≈ "


def marked_power(bill: Bill) -> str:
    return power_mark(bill) * (bill.power_kw is not None) + power(bill.power_kw)
