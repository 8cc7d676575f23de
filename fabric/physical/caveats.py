"""Where a bill rests on a figure that no source gives, or holds parts that would not work together."""

from collections.abc import Iterator, Sequence

from fabric.model.findings import Finding
from fabric.model.limits import MAX_WIRED_LINKS
from fabric.model.node import NodeTopology
from fabric.model.parts import Part, catalogue_switch
from fabric.model.prices import Prices
from fabric.model.switches import TECHNOLOGY_TITLES, switch_of
from fabric.model.units import count, listed, number
from fabric.physical.cabling import Cabling
from fabric.physical.floor import Floor
from fabric.physical.hardware import Hardware
from fabric.physical.media import Span, choose
from fabric.physical.racks import Load

PATCH_PANELS = "patch panels"
NEEDS_PATCH_PANELS = (
    "Some links share a fibre connector, so patch panels must part them. The bill leaves out the panels."
)
_MOST_RACKS_IN_A_HALL, _MOST_MW_IN_A_HALL = 1500, 100


def estimated_figures(switch: str | None, prices: Prices) -> list[str]:
    """List the figures of a named switch that are recalled or generic. The user's own wattage is no estimate."""
    if switch is None:
        return []
    record = switch_of(switch)
    lacking = [name for name, value in (("watts", record.watts), ("height", record.rack_units)) if value is None]
    has_own_watts = prices.is_own(catalogue_switch(switch), "watts")
    return [name for name in (*record.recalled, *lacking) if not (name == "watts" and has_own_watts)]


def assumed_size(node: NodeTopology, placed: Load) -> list[str]:
    """Name the height and the power that a node is racked with, where no source gives them."""
    figures = (
        (node.rack_units is None or "rack_units" in node.assumed, f"height of {number(placed.units)}U"),
        (node.kw is None or "kw" in node.assumed, f"power of {number(placed.kw)} kW"),
    )
    return [words for is_assumed, words in figures if is_assumed]


def misfits(hardware: Hardware, cabling: Sequence[Cabling]) -> list[Finding]:
    """Warnings for a design that is priced, though it cannot be built as it stands."""
    adapter, switch, findings = hardware.adapter, hardware.leaf.title, []
    nics = f"The node's NICs ({adapter.title})"
    if not adapter.speaks(hardware.technology):
        spoken = " or ".join(TECHNOLOGY_TITLES[name] for name in adapter.technologies)
        what = f"{nics} speak {spoken}, which the {switch} does not."
        findings.append(Finding(what, "switch", f"Choose a switch for {spoken}, or order the nodes with other NICs."))
    elif not hardware.nic_cage_fits:
        what = f"{nics} have {adapter.cage.form} cages, and the {switch} has ports for twisted pair."
        findings.append(Finding(what, "switch", "Choose a switch with cages."))
    if adapter.title and hardware.ports_per_nic > adapter.most_split:
        most = "cannot be split" if adapter.most_split == 1 else f"split into at most {adapter.most_split} ports"
        what = f"{nics} {most}, and this design takes {hardware.ports_per_nic} ports from each."
        findings.append(Finding(what, "planes", "Use fewer planes or fewer ports per node."))
    if hardware.split > 1 and cabling[0].tier.is_joined:
        what = "One cage of each leaf holds both a split port and a whole one, and a module cannot mix the two."
        findings.append(Finding(what, "down", f"Choose port counts in multiples of {hardware.ports_per_cage}."))
    return findings


def oversized_hall(floor: Floor) -> list[Finding]:
    """Warn if the site sets no limit on a hall, and the cluster is too large to be believed in one."""
    site, mw = floor.rack_plan.site, floor.sizing.node_count * floor.rack_plan.node.kw / 1000
    is_large = floor.rack_count > _MOST_RACKS_IN_A_HALL or mw > _MOST_MW_IN_A_HALL
    if not is_large or site.hall_racks or site.hall_mw or not floor.sizing.is_wirable:
        return []
    what = f"All {floor.rack_count:,} racks stand in one hall, where the nodes alone draw {mw:,.0f} MW."
    remedy = "Give the site's racks or megawatts of a hall, to price the optics between halls."
    return [Finding(what, "hall_racks", remedy)]


def caveats(floor: Floor, switch: str | None, cabling: Sequence[Cabling], prices: Prices) -> Iterator[Finding]:
    """Yield the notes of a bill. Those at "prices" leave its parts right as listed."""
    sizing, plan, node = floor.sizing, floor.rack_plan, floor.sizing.node
    if not sizing.is_wirable:
        yield _note(
            "site",
            f"Past {MAX_WIRED_LINKS:,} links the price is a closed-form estimate: parts are counted, and every "
            "link of a tier is taken at the tier's mean length, in one hall.",
        )
    if node and (guessed := assumed_size(node, plan.node)):
        yield _note(
            "site",
            f"Racks and cable lengths rest on a node's assumed {listed(guessed)}. "
            "Give your own under Edit on the GPU nodes page.",
        )
    if node and plan.nodes_per_rack < node.nodes_per_domain:
        yield _note(
            "site",
            f"A rack holds {count(plan.nodes_per_rack, 'node')}, which breaks up NVLink domains of "
            f"{node.nodes_per_domain}. Raise the site's rack height or power.",
        )
    if len(joined := [tier for tier in cabling if tier.tier.is_joined]) > 1:
        per_cage = joined[-1].tier.span.head.links
        yield _note(
            "prices",
            f"A cage of this switch holds {per_cage} ports, and with this split one cage serves two tiers, so they all "
            f"take the same optics. Port counts in multiples of {per_cage} may cost less.",
        )
    if any(tier.tier.span.needs_shuffle and _has_modules(tier) for tier in cabling):
        yield _note(PATCH_PANELS, NEEDS_PATCH_PANELS)
    if switch and (figures := estimated_figures(switch, prices)):
        yield _note(
            "prices", f"Estimated, with no source checked, for the {switch_of(switch).title}: {listed(figures)}."
        )
    sharing = [tier.tier.span for tier in joined]
    if avoided := sorted({part.id for tier in cabling for part in _avoided(tier, sharing, prices)}):
        yield _note(
            "prices", f"With no price for {listed(avoided)}, some links take another medium, which may cost more."
        )


def _note(where: str, what: str) -> Finding:
    return Finding(what, where, level="note")


def _has_modules(tier: Cabling) -> bool:
    return any(choice and choice.head_module for _, _, choice in tier.links)


def _avoided(tier: Cabling, joined: list[Span], prices: Prices) -> Iterator[Part]:
    """The unpriced parts of media that planning prices would have chosen."""
    span, grades = tier.tier.span, [grade for grade, _, _ in tier.links]
    planning = Prices(own_products=prices.own_products)
    usual = choose(span, grades, planning, joined if tier.tier.is_joined else [span], tier.hardest_grade)
    for lost, (_, _, chosen) in zip(usual, tier.links, strict=True):
        if lost and lost != chosen:
            yield from (each.part for each in lost.articles() if prices.basis(each.part) == "missing")
