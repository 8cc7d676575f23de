"""A vendor's quote, held against a bill: what it lacks, what it has too much of, and its prices."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from math import inf
from typing import Literal, NamedTuple, get_args

from fabric.model.articles import Article
from fabric.model.errors import FabricError
from fabric.model.prices import Prices
from fabric.model.switches import switch_catalogue, technology_of
from fabric.physical.bill import Bill, BillLine, total
from fabric.physical.substitutes import Articles, misfit

Verdict = Literal["missing", "short", "incompatible", "surplus", "unknown", "substitute"]
VERDICTS: tuple[Verdict, ...] = get_args(Verdict)


class QuoteLine(NamedTuple):
    """`names` are its cells that may name the part, the likeliest column first and the description last."""

    line: int
    names: tuple[str, ...]
    quantity: int
    price_each: float | None
    length_m: float = 0


@dataclass(frozen=True)
class Quote:
    """`currency` is empty where the file names none. `method` says which columns were read."""

    lines: tuple[QuoteLine, ...]
    currency: str = ""
    method: str = ""
    notes: tuple[str, ...] = ()


@dataclass
class Position:
    """One article, summed over all lines of the bill and of the quote. `article` is None for an unknown number.

    `needed` leaves out the spares. `lent` of those quoted stand in for other articles, and `borrowed` for this one,
    at `borrowed_cost`. A fibre that stands in may be `longest_m` long, which is what its modules reach.
    """

    number: str
    title: str
    article: Article | None
    needed: int = 0
    spares: int = 0
    billed_each: float | None = None
    technologies: set[str] = field(default_factory=set)
    lines: list[QuoteLine] = field(default_factory=list)
    lent: int = 0
    borrowed: int = 0
    borrowed_cost: float | None = 0
    longest_m: float = inf

    @property
    def quoted(self) -> int:
        return sum(line.quantity for line in self.lines)

    @property
    def quoted_cost(self) -> float | None:
        return total(None if line.price_each is None else line.price_each * line.quantity for line in self.lines)

    @property
    def quoted_each(self) -> float | None:
        """The mean, where the quote has the article on several lines."""
        return None if not self.lines or (cost := self.quoted_cost) is None else cost / self.quoted

    @property
    def offered_each(self) -> float:
        """The price of one, or else of what stands in for it; 0 where the quote asks none."""
        return self.quoted_each or ((self.borrowed_cost or 0) / self.borrowed if self.borrowed else 0)

    @property
    def lacking(self) -> int:
        return max(0, self.needed - self.quoted - self.borrowed)

    @property
    def unneeded(self) -> int:
        return max(0, self.quoted - self.needed - self.lent)

    @property
    def excess(self) -> int:
        return max(0, self.unneeded - self.spares)


class Difference(NamedTuple):
    """`amount` pieces that lack or are over. One that lacks has the bill's price, unless the quote gives one."""

    verdict: Verdict
    position: Position
    amount: int
    price_each: float | None
    currency: str
    reason: str = ""

    @property
    def cost(self) -> float | None:
        return _times(self.price_each, self.amount)


@dataclass(frozen=True)
class QuoteCheck:
    quote: Quote
    bill: Bill
    positions: list[Position]
    differences: list[Difference]

    @property
    def currency(self) -> str:
        """The quote's. One that names none is taken to be in the bill's."""
        return self.quote.currency or self.bill.prices.currency

    @property
    def can_build(self) -> bool:
        return not any(position.lacking for position in self.positions)

    @property
    def quoted_cost(self) -> float | None:
        cost = total(position.quoted_cost for position in self.positions)
        return cost and round(cost, 2)

    def of(self, *verdicts: Verdict) -> list[Difference]:
        return [difference for difference in self.differences if difference.verdict in verdicts]

    @property
    def priced(self) -> list[Position]:
        """The bill's articles for which the quote asks a price."""
        return [position for position in self.positions if position.needed and position.offered_each > 0]

    def adopted_prices(self) -> Prices:
        """The bill's prices, with the quoted ones as the user's own."""
        prices = self.bill.prices
        if self.currency != prices.currency:
            raise FabricError(
                f"The quote is in {self.currency}, and the prices are in {prices.currency}. "
                f"Change their currency to {self.currency} first."
            )
        if not self.priced:
            raise FabricError("The quote prices none of the bill's parts. Give it a column such as Unit price.")
        return prices.edited(
            {
                (position.article.numbered_part.id, "price"): round(position.offered_each, 6)
                for position in self.priced
                if position.article
            }
        )


def check_quote(quote: Quote, bill: Bill) -> QuoteCheck:
    """Compare a quote with all lines of the bill, whatever their network, tier or phase."""
    if bill.refusal:
        raise FabricError(f"There is no bill to hold the quote against. {bill.refusal}")
    needs = _needs(bill)
    positions = _with_quoted(needs, quote, Articles(needs, bill.prices.own_products))
    currencies = quote.currency or bill.prices.currency, bill.prices.currency
    differences = list(_substitutes(positions, currencies[0]))
    differences += [found for each in positions if (found := _difference(each, list(needs.values()), *currencies))]
    return QuoteCheck(quote, bill, positions, sorted(differences, key=lambda each: VERDICTS.index(each.verdict)))


def _needs(bill: Bill) -> dict[Article, Position]:
    spoken = {bill.lines[0].network: technology_of(bill.switch)}
    spoken |= {line.network: technology_of(line.part.id) for line in bill.lines if line.part.id in switch_catalogue()}
    needs: dict[Article, Position] = {}
    for line in bill.lines:
        article = line.article
        need = needs.setdefault(article, Position(article.number, _title(article), article))
        need.needed += line.quantity - line.spares
        need.spares += line.spares
        need.billed_each = line.price_each
        need.technologies.update(filter(None, [spoken.get(line.network)]))
        if article.part.id.startswith("fibre-"):
            need.longest_m = min(need.longest_m, max(article.length_m, _modules_reach_m(bill, line)))
    return needs


def _modules_reach_m(bill: Bill, fibres: BillLine) -> float:
    """The least reach of the modules that these fibres join."""
    place = fibres.network, fibres.tier, fibres.article.medium
    modules = (line for line in bill.lines if line.part.kind == "module")
    reaches = (each.article.reach_m for each in modules if (each.network, each.tier, each.article.medium) == place)
    return min(reaches, default=inf)


def _title(article: Article) -> str:
    return article.title + f", {article.length_m:g} m" * bool(article.length_m)


def _with_quoted(needs: dict[Article, Position], quote: Quote, articles: Articles) -> list[Position]:
    """A column in which no row names a known part holds the seller's own codes, so it gives way to one that does."""
    columns = range(len(quote.lines[0].names) if quote.lines else 0)
    telling = [at for at in columns if any(articles.named(line.names[at], line.length_m) for line in quote.lines)]
    positions: dict[Article | str, Position] = dict(needs.items())
    for line in quote.lines:
        name = next(filter(None, (line.names[at] for at in (*telling[:1], *columns))), f"Line {line.line}")
        if article := articles.named(name, line.length_m):
            # A part that the bill lacks goes by the number that the seller used.
            number = article.other_number if article.other_number.upper() == name.upper() else article.number
            position = positions.setdefault(article, Position(number, _title(article), article))
        else:
            position = positions.setdefault(name.casefold(), Position(name, line.names[-1], None))
        position.lines.append(line)
    return list(positions.values())


def _misfit(offered: Position, need: Position) -> str:
    if not (offered.article and need.article):
        return "unknown"
    reason, length_m = misfit(offered.article, need.article, need.technologies), offered.article.length_m
    if not reason and length_m > need.longest_m:
        return f"it is {length_m:g} m long, and the modules reach {need.longest_m:g} m"
    return reason


def _substitutes(positions: list[Position], currency: str) -> Iterator[Difference]:
    """Make up a lack from the excess of articles that fit, but only where they make up all of it.

    The longest cables are served first, each from the shortest that will do. An article that is quoted in excess
    gives up its spares too, since the design can be built without them.
    """
    known = sorted(positions, key=lambda each: each.article.reach_m if each.article else 0)
    plentiful = [each for each in known if each.excess]
    for need in reversed(known):
        offers = [each for each in plentiful if need.lacking and not _misfit(each, need)]
        if sum(each.unneeded // _pieces(each, need) for each in offers) < need.lacking:
            continue
        for offer in offers:
            if made := min(offer.unneeded // _pieces(offer, need), need.lacking):
                amount = made * _pieces(offer, need)
                offer.lent, need.borrowed = offer.lent + amount, need.borrowed + made
                need.borrowed_cost = total([need.borrowed_cost, _times(offer.quoted_each, amount)])
                reason = f"it stands in for {need.number}"
                yield Difference("substitute", offer, amount, offer.quoted_each, currency, reason)
    # Only now, so that spares for one article take nothing that another needs.
    for need in known:
        left = need.needed + need.spares - need.quoted - need.borrowed if need.borrowed else 0
        for offer in (each for each in known if left and each.excess and not _misfit(each, need)):
            made = min(left, offer.excess // _pieces(offer, need))
            offer.lent, left = offer.lent + made * _pieces(offer, need), left - made


def _pieces(offered: Position, need: Position) -> int:
    """How many of those offered make one that is needed: two fibres make a pair."""
    return need.article.pieces // offered.article.pieces if offered.article and need.article else 1


def _times(price: float | None, amount: int) -> float | None:
    return None if price is None else round(price * amount, 2)


def _difference(position: Position, needs: list[Position], quoted_in: str, billed_in: str) -> Difference | None:
    if amount := position.lacking:
        verdict: Verdict = "short" if position.quoted else "missing"
        if position.quoted_each:
            return Difference(verdict, position, amount, position.quoted_each, quoted_in)
        return Difference(verdict, position, amount, position.billed_each, billed_in)
    if not (amount := position.excess):
        return None
    verdict, reason = _verdict_on_excess(position, position.article, needs) if position.article else ("unknown", "")
    return Difference(verdict, position, amount, position.quoted_each, quoted_in, reason)


def _verdict_on_excess(position: Position, article: Article, needs: list[Position]) -> tuple[Verdict, str]:
    """A part is judged against the one that it was most likely meant for: one of its kind that is lacking."""
    kin = [need for need in needs if need.article and need.article.part.kind == article.part.kind]
    kin.sort(key=lambda need: not (need.article and need.article.ends == article.ends))
    alike = [need for need in kin if need.article and need.article.part.id == article.part.id]
    meant = next((need for need in alike if need.lacking), None)
    if meant and (reason := _misfit(position, meant)):
        return "surplus" if position.needed else "incompatible", f"it cannot stand in for {meant.number}: {reason}"
    if position.needed or any(not _misfit(position, need) for need in alike):
        return "surplus", ""
    meant = next(iter(alike or [need for need in kin if need.lacking]), None)
    reason = _misfit(position, meant) if meant else f"the design has no place for this {article.part.kind}"
    return "incompatible", reason
