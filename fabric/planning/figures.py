"""Every figure of a design, declared once. The JSON, the CSV, Compare, the report and the workbook all read FIGURES."""

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from operator import attrgetter
from typing import TYPE_CHECKING, Literal

from fabric.jobs import gpu_figures
from fabric.jobs.collectives import Collective
from fabric.model.certainty import Value
from fabric.model.cluster import COMPUTE
from fabric.model.numbers import without_noise
from fabric.model.terms import defined
from fabric.model.units import three_digits
from fabric.physical.bill import Bill
from fabric.planning.cluster import cluster_power_kw, storage_gbyte_s

if TYPE_CHECKING:
    from fabric.planning.study import Study

Unit = Literal["count", "GB/s", "share", "ratio", "yes or no", "money", "money per GB/s", "kW"]
Place = Literal["data", "compare", "workbook"]
"""Data is the JSON and the design CSV. The report and the terminal show the table of Compare."""
Compute = Callable[["Study"], Value]

_DATA: tuple[Place, ...] = ("data",)
_TABLES: tuple[Place, ...] = ("compare", "workbook")


@dataclass(frozen=True, eq=False)
class Figure:
    """One result of a design. `better` is empty where neither more nor less is better in itself.

    `certainty_key` is the key under which data holds its certainty. A label may hold {unit} and {years}.
    `is_of_compute_only` marks money and power that leave out a cluster's other networks.
    """

    key: str
    label: str
    unit: Unit
    compute: Compute
    help: str
    better: Literal["more", "less", ""] = ""
    _: KW_ONLY
    certainty_key: str = ""
    places: tuple[Place, ...] = _DATA + _TABLES
    is_charted: bool = False
    is_of_compute_only: bool = False
    is_shown_for: Callable[[Sequence["Study"]], bool] = lambda _: True
    rounded: Callable[[float], float] = float

    @property
    def is_of_bill(self) -> bool:
        return self.unit in ("money", "money per GB/s", "kW")


def _tidy(number: float | None) -> float | None:
    return without_noise(number) if isinstance(number, float) else number


def _sized(number: str, certainty: str = "") -> Compute:
    """Read a number, and its certainty, from these attributes of the sizing."""
    return lambda s: Value(_tidy(getattr(s.sizing, number)), getattr(s.sizing, certainty) if certainty else "exact")


def _rate(name: str) -> Compute:
    def compute(study: "Study") -> Value:
        rate = getattr(study.sizing, name)
        return Value(_tidy(rate.gbyte_s), rate.certainty) if rate else Value(None)

    return compute


def _fit_for_all_to_all(study: "Study") -> Value:
    return Value(study.sizing.fits_all_to_all(study.threshold), study.sizing.all_to_all.certainty)


def _racks_of_nodes(study: "Study") -> Value:
    node = study.sizing.node
    return Value(study.sizing.node_count / node.nodes_per_domain if node and node.domain_gpus else None)


def _counted(key: str) -> Compute:
    """A count of the compute network, with what other pools add to it."""

    def compute(study: "Study") -> Value:
        if not (study.cluster and study.shares_compute):
            return Value(getattr(study.sizing, key))
        network, backbone = study.networks[0], study.cluster.sized[COMPUTE].backbone
        counts = network._asdict() | {
            "endpoint_count": network.endpoint_link_count,
            "tier_count": 1 + bool(network.spine_count) + bool(network.core_count),
            "long_link_count": sum(
                links.amount for links in study.compute_bill.links if backbone and links.tier == backbone.tier_names[1]
            ),
        }
        return Value(counts[key])

    return compute


def _of_floor(name: str) -> Compute:
    """Racks or halls, with those that other pools and networks add."""

    def compute(study: "Study") -> Value:
        bill = study.all_networks_bill
        if study.cluster:
            return Value(None if bill.refusal else getattr(study.all_networks_installation.halls, name))
        floor = bill.floor if name == "rack_count" or not bill.floor else bill.floor.halls
        return Value(getattr(floor, name) if floor else None, bill.cost_is)

    return compute


def _of_all_networks(number: Callable[[Bill], float | None]) -> Compute:
    return lambda study: Value(number(study.all_networks_bill), study.all_networks_bill.cost_is)


def _all_networks_power(study: "Study") -> Value:
    return Value(study.all_networks_bill.power_kw, "estimate" if study.cluster else study.compute_bill.power_is)


def _cluster_power(study: "Study") -> Value:
    return Value(cluster_power_kw(study), "estimate")


def _any_is_whole(studies: Sequence["Study"]) -> bool:
    return any(study.cluster for study in studies)


def _count(key: str, label: str, help_text: str, places: tuple[Place, ...] = _DATA + _TABLES) -> Figure:
    return Figure(key, label, "count", _counted(key), help_text, places=places)


def _collective(key: str, label: str, name: Collective, *terms: str, scatter: bool = False) -> Figure:
    def compute(study: "Study") -> Value:
        is_ceiling = gpu_figures.is_upper_bound(study.sizing, name, scatter=scatter)
        rate = gpu_figures.bus_gbyte_s(study.sizing, name, scatter=scatter)
        return Value(rate, "at most" if is_ceiling else "estimate")

    return Figure(key, label, "GB/s", compute, defined(*terms), "more", places=_TABLES, rounded=three_digits)


def _billed(number: Callable[[Bill], float | None]) -> Compute:
    return lambda study: Value(number(study.compute_bill), study.compute_bill.cost_is)


def _cost_per(attribute: str) -> Compute:
    amount = attrgetter(attribute)
    return _billed(lambda bill: None if bill.cost is None or not amount(bill) else bill.cost / amount(bill))


def _unplugged_links(study: "Study") -> Value:
    phases = () if study.shares_compute else range(2, study.phase + 1)
    return Value(None if study.bill.refusal else sum(sum(study.rollout.disturbance(phase)) for phase in phases))


def _any_has_phases(studies: Sequence["Study"]) -> bool:
    return any(len(study.sizings) > 1 for study in studies)


def _all_have_gpus(studies: Sequence["Study"]) -> bool:
    return all(study.sizing.node for study in studies)


# In the order of Compare's rows.
FIGURES = (
    Figure("node_count", "Nodes", "count", _sized("node_count"), defined("node"), "more", is_charted=True),
    Figure("gpu_count", "GPUs", "count", _sized("gpu_count"), "The GPUs of all nodes. It needs a node type.",
           better="more"),
    Figure("node_racks", "Racks of nodes", "count", _racks_of_nodes, "For a node type that is sold by the rack.",
           places=_TABLES),
    Figure("per_node_gbyte_s", "Per-node bandwidth", "GB/s", _sized("per_node_gbyte_s", "bisection_is"),
           defined("per-node bandwidth"), "more", is_charted=True),
    Figure("bisection_gbyte_s", "Bisection", "GB/s", _sized("bisection_gbyte_s", "bisection_is"),
           defined("bisection"), "more", certainty_key="bisection_is", is_charted=True),
    Figure("full_bisection_gbyte_s", "Full bisection", "GB/s", _sized("full_bisection_gbyte_s"),
           "The bisection of a fabric that blocks nothing.", places=_DATA),
    Figure("per_endpoint_gbyte_s", "Per-endpoint bandwidth", "GB/s", _sized("per_endpoint_gbyte_s", "bisection_is"),
           "What each endpoint gets when one half of the cluster sends to the other.", places=_DATA),
    Figure("oversubscription", "Down ÷ up ports", "ratio", _sized("oversubscription"),
           "A leaf's ports to nodes ÷ its ports to switches, however full it is. A dragonfly's does not compare with "
           "the other families'.", places=_DATA),
    Figure("comparable_oversubscription", "Oversubscription", "ratio",
           lambda s: Value(s.sizing.comparable_oversubscription), defined("oversubscription"), "less", places=_TABLES),
    Figure("efficiency", "Efficiency", "share", _sized("efficiency", "bisection_is"), defined("efficiency"), "more"),
    Figure("all_to_all_gbyte_s", "All-to-all per endpoint", "GB/s", _rate("all_to_all"),
           defined("all-to-all", "endpoint"), "more", certainty_key="all_to_all_is"),
    Figure("all_to_all_ok", "Fit for all-to-all", "yes or no", _fit_for_all_to_all,
           defined("fit for", "all-to-all"), "more"),
    Figure("worst_case_gbyte_s", "Worst case, adaptive minimal", "GB/s", _rate("worst_case"),
           defined("worst case", "adaptive", "minimal routes"), "more", certainty_key="worst_case_is"),
    Figure("valiant_gbyte_s", "Worst case, adaptive Valiant", "GB/s", _rate("valiant"),
           defined("worst case", "adaptive", "valiant"), "more", certainty_key="valiant_is"),
    Figure("switch_count", "Switches", "count", _counted("switch_count"),
           "The leaves, spines and cores of the compute network, on all planes.", better="less", is_charted=True),
    _count("tier_count", "Tiers of switches", "The levels of switches: leaves, spines and cores.", places=_DATA),
    _count("leaf_count", "Leaf switches", defined("leaf")),
    _count("spine_count", "Spine switches", defined("spine")),
    _count("core_count", "Core switches", defined("core")),
    _count("endpoint_count", "Endpoints", defined("endpoint")),
    _count("endpoint_link_count", "Links to nodes", "The links between a node and a leaf.", places=_DATA),
    _count("switch_link_count", "Links between switches", defined("links and cables")),
    _count("long_link_count", "Long (global or core) links", defined("global", "core")),
    Figure("unplugged_link_count", "Live links unplugged between phases", "count", _unplugged_links,
           "Links in use that a later phase moves to another switch or port.", "less",
           places=_TABLES, is_shown_for=_any_has_phases),
    Figure("hall_count", "Halls", "count", _of_floor("hall_count"),
           "As many as the site's racks and megawatts of a hall need. Links between halls are single-mode.",
           places=_TABLES, is_shown_for=lambda studies: any(s.site.hall_racks or s.site.hall_mw for s in studies)),
    Figure("max_hops", "Most hops", "count", _sized("max_hops", "hops_are"), defined("hops"), "less"),
    Figure("mean_hops", "Mean hops", "count", _sized("mean_hops", "hops_are"), defined("hops"),
           certainty_key="hops_are"),
    Figure("island_gpu_count", "GPUs in an island", "count", lambda s: Value(gpu_figures.island_gpus(s.sizing)),
           defined("island"), "more", places=_TABLES),
    Figure("in_node_gbyte_s", "Per GPU, inside the node", "GB/s",
           lambda s: gpu_figures.inner_gbyte_s(s.sizing),
           "The line rate of one GPU to the others in its node or NVLink domain.", better="more", places=_TABLES),
    Figure("under_leaf_gbyte_s", "Per GPU, under one leaf", "GB/s", lambda s: Value(gpu_figures.nic_gbyte_s(s.sizing)),
           defined("leaf"), "more", places=_TABLES),
    Figure("per_gpu_gbyte_s", "Per GPU, across the bisection", "GB/s",
           lambda s: Value(s.sizing.per_gpu_gbyte_s, s.sizing.bisection_is), defined("bisection"), "more",
           places=_TABLES),
    _collective("packed_all_reduce_gbyte_s", "All-reduce on all GPUs, packed", "all_reduce",
                "all-reduce", "bus bandwidth", "packed"),
    _collective("scattered_all_reduce_gbyte_s", "All-reduce on all GPUs, scattered", "all_reduce",
                "all-reduce", "bus bandwidth", "scattered", scatter=True),
    _collective("gpu_all_to_all_gbyte_s", "All-to-all on all GPUs", "all_to_all", "all-to-all", "bus bandwidth"),
    Figure("cost", "Fabric cost", "money", _billed(lambda bill: bill.cost), defined("fabric cost"), "less",
           is_charted=True, is_of_compute_only=True),
    Figure("first_phase_cost", "Spent in phase 1", "money",
           _of_all_networks(lambda bill: next(iter(bill.phase_costs or ()), None)),
           "What the first phase buys, with spares.", "less", places=_TABLES, is_shown_for=_any_has_phases),
    Figure("cost_per_gpu", "Cost per GPU", "money", _cost_per("sizing.gpu_count"), "Fabric cost ÷ GPUs.", "less",
           places=("compare",), is_shown_for=_all_have_gpus, is_of_compute_only=True),
    Figure("cost_per_node", "Cost per node", "money", _cost_per("sizing.node_count"), "Fabric cost ÷ nodes.", "less",
           places=("compare",), is_shown_for=lambda studies: not _all_have_gpus(studies), is_of_compute_only=True),
    Figure("cost_per_gbyte_s", "Cost per {unit} delivered", "money per GB/s", _cost_per("delivered_gbyte_s"),
           defined("delivered"), "less", places=("compare",), is_of_compute_only=True),
    Figure("power_kw", "Fabric power", "kW", lambda s: Value(s.compute_bill.power_kw, s.compute_bill.power_is),
           defined("fabric power"), "less", is_charted=True, is_of_compute_only=True),
    Figure("lifetime_cost", "Cost with {years} years of electricity", "money", _billed(lambda bill: bill.lifetime_cost),
           "The fabric cost, and the fabric's electricity at the site's PUE.", "less", places=_TABLES,
           is_of_compute_only=True),
    Figure("rack_count", "Racks, with the nodes'", "count",
           _of_floor("rack_count"),
           "All racks of the floor, with those that a part-filled fabric leaves empty.", places=("data", "workbook")),
    Figure("all_networks_switch_count", "Switches of all networks", "count",
           lambda s: Value(sum(network.switch_count for network in s.networks)),
           "The switches of every network of the cluster.", "less", places=_TABLES,
           is_shown_for=_any_is_whole),
    Figure("storage_gbyte_s", "Storage throughput", "GB/s", lambda s: Value(storage_gbyte_s(s), "estimate"),
           "What the storage servers deliver in all, within what their network carries.", "more", places=_TABLES,
           is_shown_for=_any_is_whole),
    Figure("all_networks_cost", "Cost of all networks", "money", _of_all_networks(lambda bill: bill.cost),
           "The switches, cables and modules of every network. The other costs are the compute network's.", "less",
           is_shown_for=_any_is_whole),
    Figure("all_networks_power_kw", "Power of all networks", "kW", _all_networks_power,
           "What the switches and optics of every network typically draw.", "less", is_shown_for=_any_is_whole),
    Figure("cluster_power_kw", "Power with all servers", "kW", _cluster_power,
           "All networks, and every server at its rated power, which includes its own optics. Cooling is not included.",
           is_shown_for=_any_is_whole),
)  # fmt: skip


def figures_in(place: Place) -> list[Figure]:
    return [figure for figure in FIGURES if place in figure.places]
