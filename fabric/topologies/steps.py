"""The steps of "How is this computed?" that are the same in every family."""

from fabric.model.findings import Step
from fabric.model.sizing import Sizing
from fabric.model.units import RateUnit, bandwidth, count, percent, ratio


def times_planes(sizing: Sizing) -> str:
    planes = sizing.topology.planes
    return f" × {planes} planes" if planes > 1 else ""


def endpoint_steps(sizing: Sizing, unit: RateUnit) -> list[Step]:
    attachment = sizing.attachment
    room = attachment.nodes_on(sizing.leaves)
    domains, limited = "", ""
    if attachment.nodes_per_rail_group < attachment.room_per_rail_group:
        domains = f"Each unit is rounded down to whole NVLink domains of {attachment.nodes_per_domain} nodes. "
    if sizing.endpoint_gbyte_s < sizing.link_gbyte_s / attachment.split:
        limited = f", which the NICs hold to {bandwidth(sizing.endpoint_gbyte_s, unit)}"
    return [
        Step(
            "Nodes",
            "(leaves ÷ rails) × ⌊down × breakout ÷ (ports per node ÷ rails)⌋",
            f"({sizing.leaves:,} ÷ {attachment.rails}) × ⌊{attachment.down} × {attachment.split} ÷ "
            f"({attachment.ports_per_node} ÷ {attachment.rails})⌋ {'→' if domains else '='} {count(room, 'node')}",
            domains + ("" if sizing.is_full else f"That many fit; {sizing.node_count:,} are installed."),
        ),
        Step(
            "Endpoints",
            "N = nodes × ports per node, each at e = link speed c ÷ breakout",
            f"{sizing.node_count:,} × {attachment.ports_per_node} = {count(sizing.endpoints, 'endpoint')} at "
            f"{bandwidth(sizing.link_gbyte_s, unit)} ÷ {attachment.split} = "
            f"{bandwidth(sizing.link_gbyte_s / attachment.split, unit)}{limited}",
            "Per plane. Every bandwidth is per direction, at the wire's rate.",
        ),
    ]


def oversubscription_step(sizing: Sizing) -> Step:
    formula, down, up = "down ÷ up, at the leaf", f"{sizing.down_ports}", f"{sizing.up_ports}"
    if sizing.down_port_share < 1:
        formula = "down × the share of a port that its NICs use ÷ up, at the leaf"
        down += f" × {percent(sizing.down_port_share)}"
    worked = f"{down} ÷ {up}" if sizing.up_ports else "no uplinks"
    return Step("Oversubscription", formula, f"{worked} = {ratio(sizing.speed_ratio)}")


def per_node_step(sizing: Sizing, unit: RateUnit) -> Step:
    return Step(
        "Per-node bandwidth",
        "bisection ÷ (nodes ÷ 2)",
        f"{bandwidth(sizing.bisection_gbyte_s, unit)} ÷ ({sizing.node_count:,} ÷ 2) = "
        f"{bandwidth(sizing.per_node_gbyte_s, unit)}",
    )


def odd_endpoints_remark(sizing: Sizing) -> str:
    if sizing.endpoints % 2 == 0:
        return ""
    return " With an odd number of endpoints, the smaller half lacks half an endpoint's share of it."


def uniform_term(sizing: Sizing, endpoints_inside: int, links_out: int, unit: RateUnit) -> str:
    """`Sizing.uniform_rate_gbyte_s` with its numbers in it."""
    return (
        f"{sizing.endpoints - 1:,} × {links_out:,} × {bandwidth(sizing.link_gbyte_s, unit)} ÷ "
        f"({endpoints_inside:,} × {sizing.endpoints - endpoints_inside:,})"
    )
