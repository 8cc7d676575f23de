"""The bill of materials as a CSV: links, switches, cables and modules, each counted apart."""

from collections import Counter

from fabric.formats.request import ExportRequest
from fabric.formats.table import write_table
from fabric.model.errors import FabricError
from fabric.physical.bill import Bill
from fabric.views.cost.ordering import cumulative_bill, order_caveats

BOM_COLUMNS = (
    *("kind", "tier", "part", "description", "length_m", "installed", "spares", "quantity"),
    *("unit_price", "cost", "currency", "price_is", "watts_each", "power_kw", "source"),
    *("part_number", "model_number", "phase", "network", "thrown_away"),
)


def bom_notes(request: ExportRequest) -> list[str]:
    study = request.study
    unpriced = [each for each in study.bill.gaps if each.where == "prices"]
    return list(filter(None, [*map(str, order_caveats(study) + unpriced), cumulative_bill(study)]))


def bom_rows(bill: Bill) -> list[list[object]]:
    """One cell for each of BOM_COLUMNS; None is missing. Links are counted, not bought, so they have no quantity."""
    if bill.refusal:
        raise FabricError(f"There is no bill. {bill.refusal}")
    method = "" if bill.is_laid_out else "; closed-form lengths"
    rows: list[list[object]] = [
        [
            *(line.part.kind, line.tier, line.part.id, line.article.title, line.length_m or None),
            *(line.installed, line.spares, line.quantity),
            *(_rounded(line.price_each), _rounded(line.cost), bill.prices.currency),
            *(bill.price_is(line) + method, line.watts_each, _rounded(line.power_kw), line.article.source),
            *(line.article.number, line.article.other_number or None, line.phase, line.network, line.retired or None),
        ]
        for line in bill.lines
    ]
    links = Counter[tuple[int, str, str]]()
    for each in bill.links:
        links[each.phase, each.network, each.tier] += each.amount
    for (phase, network, tier), amount in links.items():
        cells = {"kind": "link", "tier": tier, "description": "Links, made of the parts above", "installed": amount}
        rows.append(list(map((cells | {"phase": phase, "network": network}).get, BOM_COLUMNS)))
    return rows


def _rounded(value: float | None) -> float | None:
    return value and round(value, 6)


def write_bom_csv(bill: Bill) -> str:
    return write_table(BOM_COLUMNS, bom_rows(bill))
