"""A design in words: its headline, its marks of certainty, its name and what it trades."""

import re
from math import isclose
from typing import TYPE_CHECKING

from fabric.model.certainty import Certainty, certainty_against
from fabric.model.sizing import Rate, Sizing
from fabric.model.units import RateUnit, bandwidth, count, listed, number, percent, plural, ratio
from fabric.planning.design import DEFAULT_NAME, Design
from fabric.planning.study import Study
from fabric.topologies import FAMILIES, size_if_possible
from fabric.topologies.node_fit import planes_divide_nics

if TYPE_CHECKING:
    from fabric.planning.cluster import NetworkFigures

MARKS: dict[Certainty, str] = {"exact": "", "at least": "≥ ", "at most": "≤ ", "estimate": "≈ "}
LEGEND = (
    "≥ marks a floor, ≤ a ceiling and ≈ an estimate. Bandwidth is one way, and all-to-all is with the best routing. "
    "Counts cover all planes; inputs are per plane."
)

_SHARE_WORDS = {
    1 / 8: "an eighth of",
    1 / 4: "a quarter of",
    1 / 3: "a third of",
    1 / 2: "half",
    2 / 3: "two thirds of",
    3 / 4: "three quarters of",
    1: "the same",
    2: "twice",
}


def capitalised(text: str) -> str:
    """Raise the first letter. Unlike `str.capitalize`, this leaves the capitals of words such as GPU."""
    return text[:1].upper() + text[1:]


def certainty_mark(sizing: Sizing) -> str:
    """The sign before a figure that is a floor or an estimate."""
    return MARKS[sizing.bisection_is]


def marked_rate(rate: Rate, unit: RateUnit) -> str:
    return MARKS[rate.certainty] + bandwidth(rate.gbyte_s, unit)


def marked_bisection(sizing: Sizing, unit: RateUnit) -> str:
    return certainty_mark(sizing) + bandwidth(sizing.bisection_gbyte_s, unit)


def range_text(lower: str, upper: str) -> str:
    """Join two bandwidths, and give a unit that they share once: `90 to 100 GB/s`."""
    return f"{lower.removesuffix(' ' + upper.split()[1])} to {upper}"


def fitness_text(is_fit: bool, certainty: Certainty) -> str:
    """Say whether a design is fit for all-to-all. A floor below the threshold proves nothing."""
    return f"{'Fit' if is_fit else 'Not shown to be fit' if certainty == 'at least' else 'Not fit'} for all-to-all"


def marked_share(share: float, mark: str) -> str:
    """Word a share with its mark of certainty. Nothing is more than all, so 100% is not marked as a floor."""
    return ("" if share == 1 and mark == "≥ " else mark) + percent(share)


def switch_summary(sizing: Sizing) -> str:
    """`on 16 leaves and 9 spines`, over all planes."""
    if sizing.switches_per_block:
        planes, each = sizing.topology.planes, count(sizing.switches_per_block, "switch")
        return f"in {count(sizing.blocks, sizing.block_noun)} of {each}" + f" on each of {planes} planes" * (planes > 1)
    return f"on {tier_counts_text(sizing)}"


def built_switch_summary(study: Study) -> str:
    """Say which switches the compute network has, with those that other pools add to it."""
    network = study.networks[0] if study.shares_compute else None
    if network is None or network.switch_count == study.sizing.switch_count:
        return switch_summary(study.sizing)
    if study.sizing.switches_per_block:
        return f"on {count(network.switch_count, 'switch')}"
    return f"on {tier_counts_text(network)}"


def tier_counts_text(counts: "Sizing | NetworkFigures") -> str:
    """Count the switches of each tier that has any, as in `16 leaves and 9 spines`."""
    tiers = {"leaf": counts.leaf_count, "spine": counts.spine_count, "core": counts.core_count}
    return listed([count(amount, noun) for noun, amount in tiers.items() if amount])


def design_headline(study: Study, unit: RateUnit) -> str:
    """The headline of a design as it is built: the main pool's bandwidth, and the whole compute network's switches."""
    switches = built_switch_summary(study)
    if study.shares_compute and len(study.networks[0].links_by_pool) > 1:
        switches = "sharing " + switches.partition(" ")[2]
    return f"{_size_and_rate(study.sizing, unit)}, {switches}"


def main_pool_caveat(study: Study) -> str:
    """What to say beside a drawing of the main pool's fabric, where the compute network is built otherwise."""
    if not study.shares_compute or study.networks[0].switch_count == study.sizing.switch_count:
        return ""
    return f"The bandwidths, drawings and formulas are of the main pool alone, {switch_summary(study.sizing)}."


def headline(sizing: Sizing, unit: RateUnit) -> str:
    return f"{_size_and_rate(sizing, unit)}, {switch_summary(sizing)}"


def _size_and_rate(sizing: Sizing, unit: RateUnit) -> str:
    """Word the size and the bandwidth of each node, or of each GPU where the node type is known."""
    total, noun = (sizing.gpu_count, "GPU") if sizing.gpu_count else (sizing.node_count, "node")
    rate = certainty_mark(sizing) + bandwidth(sizing.per_node_gbyte_s * sizing.node_count / total, unit)
    return f"{count(total, noun)}{_in_racks(sizing)} at {rate}{' each' * (total > 1)}"


def _in_racks(sizing: Sizing) -> str:
    """Word a system that is sold by the rack in racks too: ` (8 racks of 72)`."""
    size = sizing.node and sizing.node.domain_gpus
    if not size or (sizing.gpu_count or 0) < size:
        return ""
    racks, rest = divmod(sizing.gpu_count or 0, size)
    return f" ({count(racks, 'rack')} of {size:,}{f', and {rest:,} more' * bool(rest)})"


def size_text(sizing: Sizing) -> str:
    return count(sizing.gpu_count, "GPU") if sizing.gpu_count else count(sizing.node_count, "node")


def automatic_name(sizing: Sizing) -> str:
    nodes = size_text(sizing)
    if sizing.defining_ratio:
        return f"{nodes} at {ratio(sizing.defining_ratio)}"
    return f"{FAMILIES[sizing.topology.family].title} of {nodes}"


def shown_name(design: Design) -> str:
    """Return the design's name, or one that describes it if it was never named."""
    sizing = size_if_possible(design.topology)
    return automatic_name(sizing) if sizing and design.name == DEFAULT_NAME else design.name


def has_automatic_name(design: Design) -> bool:
    """Tell whether the name only describes the design, and so stops being true at the first edit."""
    sizing = size_if_possible(design.topology)
    return sizing is not None and re.sub(r" \(\d+\)$", "", design.name) == automatic_name(sizing)


def sentence(study: Study, baseline: Study, unit: RateUnit) -> str:
    """What a design trades against the baseline, in plain words."""
    if study is baseline:
        return f"The baseline: {design_headline(study, unit)}."
    ours, base = study.result, baseline.result
    noun, total, base_total = "node", ours.node_count, base.node_count
    if ours.gpu_count and base.gpu_count:
        noun, total, base_total = "GPU", ours.gpu_count, base.gpu_count
    share = (ours.bisection_gbyte_s / total) / (base.bisection_gbyte_s / base_total)
    words = _share_words(share, bisection_against(study.sizing, baseline.sizing))
    text = (
        f"{_more(total - base_total, noun)} at {words} {'' if 'the same' in words else 'the '}"
        f"bandwidth each, with {_more(ours.switch_count - base.switch_count, 'switch')}."
    )
    if ours.all_to_all_ok != base.all_to_all_ok:
        text += f" {fitness_text(ours.all_to_all_ok, ours.all_to_all_is)}."
    if planes_divide_nics(study.sizing) and not planes_divide_nics(baseline.sizing):
        text += f" No switch joins its {study.design.planes} planes, so traffic must change planes inside the node."
    return capitalised(text)


def bisection_against(ours: Sizing, base: Sizing) -> Certainty:
    """How sure a comparison of two bisections is. A baseline at line rate can have no more, even if it is a floor."""
    if base.efficiency < 1 or base.bisection_is != "at least":
        return certainty_against(ours.bisection_is, base.bisection_is)
    return "exact" if ours.efficiency == 1 and ours.bisection_is == "at least" else ours.bisection_is


def _share_words(share: float, certainty: Certainty) -> str:
    """`half`, `≥ 57% of`, `1.5 times`."""
    words = next((words for value, words in _SHARE_WORDS.items() if isclose(share, value)), "")
    if words and certainty in ("exact", "estimate"):
        return "about " * (certainty == "estimate") + words
    if words == "the same":
        return f"the same or {'more' if certainty == 'at least' else 'less'}"
    return MARKS[certainty] + (f"{number(share)} times" if share > 1.005 else f"{percent(share)} of")


def _more(difference: int, noun: str) -> str:
    if not difference:
        return f"as many {plural(noun)}"
    return count(abs(difference), f"{'more' if difference > 0 else 'fewer'} {noun}")
