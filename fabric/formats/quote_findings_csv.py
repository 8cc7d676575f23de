"""The findings of a quote's check as a CSV, with counts and money as plain numbers."""

from fabric.formats.table import csv_bytes, write_table
from fabric.model.units import listed
from fabric.physical.quote import Difference, QuoteCheck
from fabric.views.cost.quote import is_lack, remark

_COLUMNS = (
    *("finding", "part_number", "description", "needed", "spares", "quoted", "short", "over"),
    *("unit_price", "cost", "currency", "file_row", "remark"),
)


def write_findings_csv(check: QuoteCheck) -> bytes:
    return csv_bytes(write_table(_COLUMNS, map(_row, check.differences)))


def _row(difference: Difference) -> list[object]:
    position, price = difference.position, difference.price_each
    rows = [line.line for line in position.lines]
    return [
        *(difference.verdict, position.number, position.title, position.needed, position.spares, position.quoted),
        *((difference.amount, 0) if is_lack(difference) else (0, difference.amount)),
        *(price and round(price, 6), difference.cost, difference.currency),
        # "4 and 9" stays text without a guard, where "4, 9" would need one.
        rows[0] if len(rows) == 1 else listed(list(map(str, rows))),
        remark(difference),
    ]
