"""The check of a quote, in words and rows."""

from collections import Counter
from html import escape

from fabric.model.units import change_percent, count, listed, money
from fabric.physical.bill import total
from fabric.physical.quote import Difference, QuoteCheck, Verdict
from fabric.views.tables import sheet
from fabric.views.wording import capitalised

METHOD = (
    "Short is counted against what is needed, and over against that plus the spares. Money is for those pieces, at "
    "the quoted price, or else at the bill's."
)
_REMARKS = {"unknown": "it is in no catalogue, so check it by hand"}
_MOST_FILE_ROWS = 4


def headline(check: QuoteCheck) -> str:
    if lacking := check.of("missing", "short"):
        pieces = count(sum(each.amount for each in lacking), "piece")
        return f"The quote cannot build the design: it lacks {pieces} of {count(len(lacking), 'part')}"
    if extra := check.of("incompatible", "surplus", "unknown"):
        return f"The quote builds the design, and has {count(len(extra), 'part')} beyond it"
    return "The quote builds the design, with nothing beyond it"


def cost_of(differences: list[Difference], currency: str) -> str:
    """Word what the differences cost together, with a sum for each currency."""
    currencies = sorted({each.currency for each in differences}) or [currency]
    sums = ((total(each.cost for each in differences if each.currency == code), code) for code in currencies)
    return " + ".join(money(*pair) for pair in sums)


def summary(check: QuoteCheck) -> list[tuple[str, str, str]]:
    """A label, a sum and a remark for the whole, and for each group of differences."""
    billed, quoted = check.bill.cost, check.quoted_cost
    against = f"the bill is {money(billed, check.bill.prices.currency)}"
    if billed and quoted and check.currency == check.bill.prices.currency and abs(quoted / billed - 1) >= 0.005:
        against = f"{change_percent(quoted, billed)} on the bill"
    groups: dict[str, tuple[Verdict, ...]] = {"Still to buy": ("missing", "short"), "Surplus": ("surplus",)}
    groups |= {"Incompatible": ("incompatible",), "Unknown": ("unknown",)}
    rows = [("Quoted", money(quoted, check.currency), against)]
    for label, verdicts in groups.items():
        found = check.of(*verdicts)
        kinds = [f"{amount} {verdict}" for verdict, amount in Counter(each.verdict for each in found).items()]
        remark = listed(kinds) if len(verdicts) > 1 and found else count(len(found), "part")
        rows.append((label, cost_of(found, check.currency), remark))
    return rows


def is_lack(difference: Difference) -> bool:
    return difference.verdict in ("missing", "short")


def remark(difference: Difference) -> str:
    reasons = [difference.reason or _REMARKS.get(difference.verdict, "")]
    if difference.verdict != "substitute" and (lent := difference.position.lent):
        # Without this, the row's counts would not add up.
        reasons.append(f"the count leaves out {count(lent, 'piece')} standing in for other parts")
    return " ".join(f"{capitalised(reason)}." for reason in reasons if reason)


def _file_rows(difference: Difference) -> str:
    rows = [str(line.line) for line in difference.position.lines]
    return ", ".join(rows[:_MOST_FILE_ROWS] + ["…"] * (len(rows) > _MOST_FILE_ROWS))


def difference_rows(check: QuoteCheck) -> list[dict[str, str]]:
    return [
        {
            "Finding": each.verdict.capitalize(),
            "Part number": each.position.number,
            "Needed": f"{each.position.needed:,}",
            "Spares": f"{each.position.spares:,}",
            "Quoted": f"{each.position.quoted:,}",
            "Difference": f"{each.amount:,} {'short' if is_lack(each) else 'over'}",
            "Money": money(each.cost, each.currency, exact=True),
            "File row": _file_rows(each),
            "Part": ". ".join(filter(None, (each.position.title, remark(each)))),
        }
        for each in check.differences
    ]


def parts_table(rows: list[dict[str, str]]) -> str:
    """Make a table in which each part is described under its number, to leave room for the figures."""
    headings = [heading for heading in rows[0] if heading != "Part"]

    def cell(row: dict[str, str], heading: str) -> str:
        if heading == "Part number":
            return f'<td class="named">{escape(row[heading])}<small>{escape(row["Part"])}</small></td>'
        return f"<td>{escape(row[heading])}</td>"

    head = "".join(f'<td role="columnheader"><b>{escape(heading)}</b></td>' for heading in headings)
    return sheet(f"<tr>{head}</tr>", (f"<tr>{''.join(cell(row, each) for each in headings)}</tr>" for row in rows))


def price_rows(check: QuoteCheck) -> list[dict[str, str]]:
    """List each quoted price beside the bill's, with the largest sums first."""
    currency = check.bill.prices.currency
    return [
        {
            "Part number": each.number,
            "Bill's price": money(each.billed_each, currency, exact=True),
            "Quoted price": money(each.offered_each, check.currency, exact=True),
            "Change": _change(each.offered_each, each.billed_each) if currency == check.currency else "",
            "Part": each.title,
        }
        for each in sorted(check.priced, key=lambda each: -(each.quoted_cost or 0))
    ]


def _change(quoted: float | None, billed: float | None) -> str:
    return change_percent(quoted, billed) if quoted and billed and abs(quoted / billed - 1) > 1e-4 else ""
