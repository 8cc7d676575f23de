"""Each tier's cables and modules, counted from the sizing. It is quick, and equals what the installation holds."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from fabric.model.articles import Article
from fabric.model.numbers import ceil_div
from fabric.model.prices import Prices
from fabric.model.sizing import Sizing
from fabric.model.wiring import Ints
from fabric.physical import bundles
from fabric.physical.bundles import Tally, by_grade
from fabric.physical.floor import Floor
from fabric.physical.hardware import Hardware
from fabric.physical.media import Choice, Span, choose, grades_of, hardest, route_m

NODE_TIER = "node to leaf"


class Tier(NamedTuple):
    """Like links of one network. `is_joined` says that it shares cages with the network's other joined tiers."""

    name: str
    span: Span
    is_joined: bool = False


class Cabling(NamedTuple):
    """One tier. `links` has, for each grade in use, its links and what makes them: None where nothing reaches.

    `tail_modules` are those of its `articles` that sit at the lower end, where the ends can be told apart.
    """

    tier: Tier
    links: list[tuple[int, int, Choice | None]]
    articles: Counter[Article]
    hardest_grade: int
    tail_modules: Counter[Article]


def tiers_of(sizing: Sizing, hardware: Hardware) -> list[Tier]:
    """To nodes, within pods or groups, and between them, as the wiring lists links. A tier may have none."""
    joined = sizing.tiers_sharing_cages(hardware.ports_per_cage)
    spans = hardware.to_nodes, hardware.between_switches(sizing.topology.bundle), hardware.between_switches()
    return [
        Tier(name, span._replace(is_shared=True), is_joined=True) if place in joined else Tier(name, span)
        for place, (name, span) in enumerate(zip((NODE_TIER, *sizing.tier_names), spans, strict=True))
    ]


def cabling_of(floor: Floor, hardware: Hardware, prices: Prices) -> list[Cabling]:
    """The tiers that have links."""
    sizing, tiers = floor.sizing, tiers_of(floor.sizing, hardware)
    tallies = _tallies(floor, tiers[0].span, hardware.ports_per_cage)
    joined = [place for place in tallies if tiers[place].is_joined]
    is_any_shared = any(tiers[place].span.is_shared for place in tallies)
    cages = sizing.cages_by_tier(hardware.ports_per_cage) if is_any_shared else (0, 0, 0)
    cabling = []
    for place, tally in tallies.items():
        span, sharing, grades = tiers[place].span, joined if place in joined else [place], tally.links.nonzero()[0]
        longest = int(hardest(np.array([tallies[other].hardest_grade for other in sharing])))
        choices = choose(span, grades.tolist(), prices, [tiers[other].span for other in sharing], longest)
        links, fibres, heads = (amounts[grades].tolist() for amounts in tally[:3])
        articles, tails = Counter[Article](), Counter[Article]()
        for choice, link_count, fibre_count, head_count in zip(choices, links, fibres, heads, strict=True):
            if choice:
                articles[choice.cable] += fibre_count if choice.head_module else head_count
            if choice and choice.head_module and choice.tail_module and not span.is_shared:
                articles[choice.head_module] += head_count
                tails[choice.tail_module] += link_count // span.tail.links
        if span.is_shared and (choice := choices[0]) and choice.head_module and choice.tail_module:
            articles[choice.head_module] += cages[place] * floor.planes
            if place == 0:
                node_cages = ceil_div(hardware.node_ports * floor.planes, span.tail.links)
                tails[choice.tail_module] += sizing.node_count * node_cages
        by_grades = list(zip(grades.tolist(), links, choices, strict=True))
        cabling.append(Cabling(tiers[place], by_grades, articles + tails, longest, tails))
    return cabling


def _tallies(floor: Floor, to_nodes: Span, per_cage: int) -> dict[int, Tally]:
    """Count the links of each tier in use, keyed by the tier's place among the three."""
    sizing, exact = floor.sizing, floor.sizing.is_wirable

    def between_switches(links: Ints) -> Tally:
        return Tally(links, links, links // per_cage, int(hardest(links.nonzero()[0])))

    tallies = {0: bundles.node_links(floor, to_nodes) if exact else _estimated_node_links(floor, to_nodes)}
    if local := sizing.switch_link_count - sizing.long_link_count:
        links = bundles.local_links(floor) if exact else _at_mean_length(floor, floor.block_racks, local)
        tallies[1] = between_switches(links)
    if sizing.long_links:
        if exact:
            links = bundles.core_links(floor) if sizing.cores else bundles.global_links(floor)
        else:
            links = _at_mean_length(floor, floor.rack_count, sizing.long_link_count)
        tallies[2] = between_switches(links)
    return tallies


def _at_mean_length(floor: Floor, racks: int, amount: int) -> Ints:
    """Count links by grade, all at the mean route within so many racks: a third of their width and depth."""
    rows, columns = ceil_div(racks, floor.columns), min(racks, floor.columns)
    route = route_m(floor.rack_plan.site, np.array([(rows - 1) / 3]), (columns - 1) / 3)
    return by_grade(grades_of(route)) * amount


def _estimated_node_links(floor: Floor, span: Span) -> Tally:
    sizing, attachment = floor.sizing, floor.sizing.attachment
    full, rest = divmod(sizing.node_count, floor.unit_nodes)

    def filled(legs: int) -> Ints:
        on_full, on_last = (ceil_div(nodes * attachment.ports_per_leaf, legs) for nodes in (floor.unit_nodes, rest))
        return _at_mean_length(floor, floor.bay_racks, (full * on_full + on_last) * floor.rails * floor.planes)

    links = filled(1)
    return Tally(links, filled(span.fibre_links), filled(span.head.links), int(links.argmax()))
