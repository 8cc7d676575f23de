"""Bills as HTML tables, with every text escaped."""

from collections.abc import Iterable, Sequence
from html import escape

from fabric.model.articles import Article
from fabric.model.units import money, number, power
from fabric.physical.bill import Bill
from fabric.physical.growth import Growth
from fabric.views.cost.wording import marked_cost, marked_power
from fabric.views.tables import sheet


def html_table(headings: Sequence[str], rows: Iterable[Sequence[str]], words: int) -> str:
    """Make a table whose first `words` columns are text and the others figures. A cell's second line is smaller."""

    def line(cells: Sequence[str], tag: str) -> str:
        marked = (
            f'<{tag} class="{"figure" * (place >= words)}">{_two_lines(cell)}</{tag}>'
            for place, cell in enumerate(cells)
        )
        return f"<tr>{''.join(marked)}</tr>"

    return sheet(line(headings, "th"), (line(row, "td") for row in rows), "bill")


def _two_lines(cell: str) -> str:
    first, _, second = escape(cell).partition("\n")
    return first + f"<small>{second}</small>" * bool(second)


def _described(article: Article) -> str:
    return article.title + f", {number(article.length_m)} m" * bool(article.length_m) + f"\n{article.number}"


def bill_table(bill: Bill) -> str:
    def cash(amount: float | None) -> str:
        return money(amount, bill.prices.currency, exact=True)

    has_networks = len({line.network for line in bill.lines}) > 1
    has_phases = any(line.phase > 1 for line in bill.lines)
    rows = [
        [
            line.tier.capitalize()
            + "\n"
            + ", ".join([line.network] * has_networks + [f"phase {line.phase}"] * has_phases),
            _described(line.article),
            bill.price_is(line).removesuffix(" assumption"),
            f"{line.installed:,}" + f"\n{line.retired:,} thrown away" * bool(line.retired),
            f"{line.spares:,}",
            cash(line.price_each),
            cash(line.cost),
            power(line.power_kw),
        ]
        for line in bill.lines
    ]
    rows.append(["Total", "", "", "", "", "", marked_cost(bill, exact=True), marked_power(bill)])
    return html_table(["Tier", "Part", "Price is", "Installed", "Spares", "Each", "Cost", "Power"], rows, 3)


def growth_table(growth: Growth, currency: str) -> str:
    rows = [
        [
            _described(article),
            f"{amount:,}" if amount > 0 else f"{-amount:,} left over",
            money(cost, currency, exact=True),
        ]
        for article, amount, cost in growth.purchases
    ]
    return html_table(["Part", "To buy", "Cost"], [*rows, ["Total", "", money(growth.cost, currency, exact=True)]], 1)
