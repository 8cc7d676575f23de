"""A cluster's networks and pools as rows of words, headings first."""

from fabric.model.cluster import MAIN_POOL
from fabric.model.units import RateUnit, bandwidth, count, listed, number, percent, power, ratio
from fabric.planning.checkpoint import Checkpoint
from fabric.planning.cluster import NetworkFigures
from fabric.planning.study import Study
from fabric.views.cost.wording import marked_cost, marked_power
from fabric.views.wording import size_text, tier_counts_text

METHOD = (
    "A ratio is down ÷ up by bandwidth, on the worst leaf. A pool's bandwidth is a floor on what each server can send "
    "and receive, one way, while all pools on that network do. Costs cover switches, cables and modules, not servers. "
    "The optics in a server's cages are in both its pool's power and their network's, and count once in the total."
)


def ports_text(ports: str) -> str:
    return ports.replace("x", " × ") + "G"


def _switches_text(network: NetworkFigures) -> str:
    if network.switch_count == network.leaf_count == 2 and network.switch_link_count:
        return "2, with no spine"
    return tier_counts_text(network) or "none yet"


def headline(study: Study) -> str:
    bill, size = study.all_networks_bill, size_text(study.sizing)
    others = sum(pool.node_count for pool in study.pools[1:])
    size += f" and {count(others, 'other server')}" * bool(others)
    networks = count(len(study.networks), "network")
    return f"{size}: {networks}" + ("" if bill.cost is None else f" for {marked_cost(bill)}")


def network_rows(study: Study) -> list[list[str]]:
    rows = [["Network", "Switch", "Switches", "Ratio", "Links to devices", "Between switches", "Cost", "Power"]]
    for each in study.networks:
        if study.network in (None, each.name):
            bill = study.only(each.name).bill
            also = [role for role in each.roles if role != each.name]
            rows.append(
                [
                    each.name + f", with {listed(also)}" * bool(also),
                    each.switch,
                    _switches_text(each),
                    ratio(each.oversubscription) if each.oversubscription else "–",
                    f"{each.endpoint_link_count:,}",
                    f"{each.switch_link_count:,}",
                    marked_cost(bill),
                    marked_power(bill),
                ]
            )
    return rows


def pool_rows(study: Study, unit: RateUnit) -> list[list[str]]:
    networks = [each.name for each in study.networks if any(each.name in p.gbyte_s_by_network for p in study.pools)]
    rows = [["Pool", "Servers", *(f"Each, on {name}" for name in networks), "Power"]]
    for pool in study.pools:
        rates = (pool.gbyte_s_by_network.get(name) for name in networks)
        cells = (f"≥ {bandwidth(rate, unit)}" if rate else "–" for rate in rates)
        rows.append(
            [
                pool.name + " (the design's)" * (pool.name == MAIN_POOL),
                f"{pool.node_count:,}",
                *cells,
                power(pool.power_kw),
            ]
        )
    return rows


def checkpoint_text(checkpoint: Checkpoint, unit: RateUnit) -> str:
    seconds = checkpoint.seconds
    time = f"{seconds / 60:,.0f} minutes" if seconds >= 600 else f"{number(float(f'{seconds:.2g}'))} s"
    text = (
        f"A checkpoint of {number(checkpoint.gbyte)} GB takes about {time} at {bandwidth(checkpoint.gbyte_s, unit)}, "
        f"set by {checkpoint.limit}: the network {checkpoint.network} carries "
        f"{bandwidth(checkpoint.network_gbyte_s, unit)}, "
        f"and the servers take {bandwidth(checkpoint.servers_gbyte_s, unit)}."
    )
    if checkpoint.compute_share is None:
        return f"{text} It shares no link with the compute traffic."
    if checkpoint.compute_share > 1 - 1e-9:
        return f"{text} It shares the compute network, and leaves the nodes' all-to-all its full rate."
    return f"{text} Meanwhile the nodes' all-to-all keeps {percent(checkpoint.compute_share)} of its rate."
