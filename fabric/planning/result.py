"""A design's figures under the names that the JSON, the design CSV and the Python API use."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from fabric.model.pricing_record import pricing_text
from fabric.model.switches import technology_of
from fabric.planning.design import Design
from fabric.planning.figures import figures_in

if TYPE_CHECKING:
    from fabric.planning.study import Study

_FIGURES = figures_in("data")
# What the figures rest on, with its help. `power_is` and `cost_method` keep the words that they were released with.
_CONTEXT: dict[str, tuple[Callable[["Study"], object], str]] = {
    "all_to_all_threshold": (
        lambda study: study.threshold,
        "The share of line rate from which a design is fit for all-to-all.",
    ),
    "currency": (
        lambda study: study.prices.currency,
        "That of every cost. A cost or a power is null, with a warning, where a part's figure is missing.",
    ),
    "power_is": (
        lambda study: "typical" if study.compute_bill.power_is == "exact" else study.compute_bill.power_is,
        "`typical`, or `estimate` for a closed form and where no source gives a named switch's wattage.",
    ),
    "cost_method": (
        lambda study: "rack layout" if study.bill.is_laid_out else "closed form",
        "`rack layout`, or `closed form` for a fabric that is too large to lay out.",
    ),
    "pricing": (
        lambda study: pricing_text(study.prices, study.site),
        "The prices and site settings that differ from the defaults, as JSON text that `evaluate` takes back.",
    ),
    "warnings": (lambda study: study.warnings, "A list of sentences."),
    "network_technology": (
        lambda study: technology_of(study.bill.switch),
        "`infiniband`, `ethernet`, `slingshot` or `omni-path`, or null for a generic switch.",
    ),
    "phase_costs": (lambda study: study.bill.phase_costs, "A list of what each phase spends."),
    "networks": (
        lambda study: [each._asdict() for each in study.networks if study.network in (None, each.name)],
        "For each network: its `name`, `roles`, `switch`, `technology`, counts, `cost` and `power_kw`, the "
        "`oversubscription` of its worst leaf, and `links_by_pool`.",
    ),
    "pools": (
        lambda study: [each._asdict() for each in study.pools],
        "For each pool of servers: its `name`, `kind`, `node_count`, `ports` and `power_kw`. "
        "`gbyte_s_by_network` is a floor on each server's rate, and `per_node_gbyte_s` is that of its first network.",
    ),
}
# A spreadsheet may refer to these columns by place, so new ones follow them.
_RELEASED_ORDER = """
    node_count endpoint_count gpu_count tier_count leaf_count spine_count core_count switch_count endpoint_link_count
    switch_link_count long_link_count oversubscription bisection_gbyte_s bisection_is full_bisection_gbyte_s
    per_node_gbyte_s per_endpoint_gbyte_s efficiency all_to_all_gbyte_s all_to_all_is all_to_all_ok all_to_all_threshold
    worst_case_gbyte_s worst_case_is valiant_gbyte_s valiant_is max_hops mean_hops hops_are cost currency power_kw
    power_is rack_count cost_method pricing warnings
"""
_KEYS = (key for figure in _FIGURES for key in (figure.key, figure.certainty_key) if key)
RESULT_NAMES = tuple(dict.fromkeys([*_RELEASED_ORDER.split(), *_KEYS, *_CONTEXT]))
LIST_NAMES = ("phase_costs", "networks", "pools")
"""Results that are lists, which the JSON holds and the design CSV does not."""
TRAINING_KEYS = ("cost_per_million_tokens", "step_seconds", "days", "net_saving", "net_saving_low", "net_saving_high")
SEARCH_KEYS = ("is_reference", "is_unusual", "catches", *TRAINING_KEYS)
"""What `find --json` adds to a result. Like results, these are passed over when the JSON is loaded."""


@dataclass(frozen=True, kw_only=True)
class Result:
    """A design and its figures, with an attribute for each key of `evaluate --json`.

    Counts cover all planes. Bandwidths are per direction. `cost` and `power_kw` are of the compute
    network alone, and None, with a warning, where a figure is missing. `rack_count` is of the whole floor.
    `pricing` holds the prices and site settings that differ from the defaults, as JSON.
    """

    design: Design

    if TYPE_CHECKING:

        def __getattr__(self, key: str) -> Any: ...
    else:
        __annotations__.update(dict.fromkeys(RESULT_NAMES, Any))

    def as_dict(self) -> dict[str, Any]:
        """The design's inputs, then the figures, as plain JSON values."""
        figures = {name: getattr(self, name) for name in RESULT_NAMES}
        return self.design.as_dict() | figures | {"warnings": list(self.warnings)}


def result_help() -> dict[str, str]:
    """Say what each key holds. A figure shares its entry with the key of its certainty."""
    figures = {f"{figure.key} {figure.certainty_key}".strip(): figure.help for figure in _FIGURES}
    return figures | {key: help_text for key, (_, help_text) in _CONTEXT.items()}


def result_of(study: "Study") -> Result:
    values = {key: compute(study) for key, (compute, _) in _CONTEXT.items()}
    for figure in _FIGURES:
        values[figure.key], certainty = figure.compute(study)
        if figure.certainty_key:
            values[figure.certainty_key] = None if values[figure.key] is None else certainty
    return Result(design=study.design, **values)
