"""The figures of each network and pool of a design, and what its cluster has to say. A plain design has one of each."""

from collections import Counter
from math import inf
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from fabric.model.blueprints import blueprint_of, is_one_of
from fabric.model.cluster import COMPUTE, MAIN_POOL, OUT_OF_BAND
from fabric.model.findings import Finding
from fabric.model.numbers import without_noise
from fabric.model.phasing import SPINES_FIRST
from fabric.model.switches import technology_of
from fabric.model.units import BITS_PER_BYTE, bandwidth, count, listed, money, ratio, three_digits
from fabric.model.wiring import Role
from fabric.physical.bill import total
from fabric.physical.cluster_plan import SITE, ClusterPlan, Network, Pool
from fabric.physical.hardware import hardware_of
from fabric.physical.server_optics import counted_optics_kw, installed_optics_kw
from fabric.topologies.mixed import Mixed

if TYPE_CHECKING:
    from fabric.planning.study import Study


class NetworkFigures(NamedTuple):
    """`oversubscription` is by bandwidth, on the worst leaf. `links_by_pool` counts links to pools' servers."""

    name: str
    roles: list[str]
    switch: str
    technology: str | None
    leaf_count: int
    spine_count: int
    core_count: int
    switch_count: int
    endpoint_link_count: int
    switch_link_count: int
    oversubscription: float | None
    cost: float | None
    power_kw: float | None
    links_by_pool: dict[str, int]


class PoolFigures(NamedTuple):
    """`gbyte_s_by_network` is a floor on what each server can send and receive while all pools of that network do.

    `per_node_gbyte_s` is that of its first network, and None for a pool that sends no data. `power_kw` is of all.
    """

    name: str
    kind: str
    node_count: int
    per_node_gbyte_s: float | None
    gbyte_s_by_network: dict[str, float]
    ports: dict[str, str]
    power_kw: float | None


def network_figures(study: "Study") -> list[NetworkFigures]:
    cluster = study.cluster
    if cluster is None:
        return [_as_designed(study, [COMPUTE])]
    plan, sized = cluster.plan, cluster.sized
    return [
        _of_mixed(study, network, sized[network.name]) if network.name in sized else _as_designed(study, network.roles)
        for network in plan.networks
        if network.name in (COMPUTE, *sized)
    ]


def _as_designed(study: "Study", roles: tuple[str, ...] | list[str]) -> NetworkFigures:
    sizing, bill, switch = study.sizing, study.compute_bill, study.design.switch
    counts = sizing.leaf_count, sizing.spine_count, sizing.core_count, sizing.switch_count
    links = sizing.endpoint_link_count, sizing.switch_link_count
    about = COMPUTE, list(roles), hardware_of(sizing.topology, switch).leaf.title, technology_of(switch)
    costs = sizing.comparable_oversubscription, bill.cost, bill.power_kw
    return NetworkFigures(*about, *counts, *links, *costs, {MAIN_POOL: sizing.endpoint_link_count})


def _of_mixed(study: "Study", network: Network, mixed: Mixed) -> NetworkFigures:
    """Counted on the installation, which knows the phases; from the sizing where there is none."""
    assert study.cluster
    bill, planes, by_pool = study.cluster.bill(study.phase, network.name), network.leaf.planes, Counter[str]()
    if bill.refusal:
        counts = [planes * each for each in (mixed.leaves, mixed.spines, mixed.cores)]
        for group in mixed.groups:
            by_pool[group.pool] += group.nodes * group.ports * planes * (group.pool != SITE)
        links = by_pool.total(), planes * len(mixed.switch_links.a_switch)
    else:
        whole = study.all_networks_installation
        devices, is_its_tier = whole.devices, np.array([name == network.name for name, _ in whole.tiers])
        is_its = devices.network == network.name
        counts = np.bincount(devices.role[is_its], minlength=len(Role))[Role.LEAF :].tolist()
        ends = np.bincount(whole.links.a.device[is_its_tier.take(whole.links.tier)], minlength=len(devices))
        by_pool.update({pool.name: int(ends[devices.pool == pool.name].sum()) for pool in study.cluster.plan.pools})
        links = int(ends[~is_its].sum()), int(ends[is_its].sum())
    pools = {pool.name: by_pool[pool.name] for pool in study.cluster.plan.pools if by_pool[pool.name]}
    worst = round(1 / min(mixed.shares), 4) if mixed.up.any() or mixed.leaves == 1 else None
    about = network.name, list(network.roles), network.leaf.leaf.title, network.leaf.technology
    leaves, spines, cores = counts
    return NetworkFigures(*about, leaves, spines, cores, sum(counts), *links, worst, bill.cost, bill.power_kw, pools)


def pool_figures(study: "Study") -> list[PoolFigures]:
    sizing, floor = study.sizing, study.rollout.whole_bill.floor
    ports = sizing.attachment.ports_per_node * sizing.topology.planes
    kw = round(sizing.node_count * floor.rack_plan.node.kw, 6) if floor else None
    gbyte_s, own = without_noise(sizing.per_node_gbyte_s), {COMPUTE: f"{ports}x{sizing.attachment.endpoint_gbit_s:g}"}
    main = PoolFigures(MAIN_POOL, MAIN_POOL, sizing.node_count, gbyte_s, {COMPUTE: gbyte_s}, own, kw)
    if study.cluster is None:
        return [main]
    figures = []
    for pool in study.cluster.plan.pools:
        rates, ports_by_role = (
            _rates(pool, study.cluster.plan, study.cluster.sized),
            {r: str(p) for r, p in pool.ports.items()},
        )
        if pool.name == MAIN_POOL:
            rates = {COMPUTE: gbyte_s} | rates | {COMPUTE: min(gbyte_s, rates.get(COMPUTE, gbyte_s))}
            figures.append(
                main._replace(per_node_gbyte_s=rates[COMPUTE], gbyte_s_by_network=rates, ports=own | ports_by_role)
            )
        else:
            first, pool_kw = next(iter(rates.values()), None), round(pool.nodes * pool.load.kw, 6)
            figures.append(PoolFigures(pool.name, pool.kind, pool.nodes, first, rates, ports_by_role, pool_kw))
    return figures


def _rates(pool: Pool, plan: ClusterPlan, sized: dict[str, Mixed]) -> dict[str, float]:
    """The main pool's figure on the compute network is of its compute ports alone."""
    rates: dict[str, float] = {}
    for network in plan.networks:
        if mixed := sized.get(network.name):
            by_role: dict[str, float] = {}
            for group, share in zip(mixed.groups, mixed.shares, strict=True):
                if group.pool == pool.name and group.sends:
                    by_role[group.role] = min(by_role.get(group.role, inf), group.ports * group.gbit_s * share)
            if own := list(by_role.values())[: 1 if (pool.name, network.name) == (MAIN_POOL, COMPUTE) else None]:
                rates[network.name] = without_noise(sum(own) * network.leaf.planes / BITS_PER_BYTE)
    return rates


def _is_counted(study: "Study") -> bool:
    """Whether the bill comes from the quick count, so that nothing has been wired for it."""
    return not study.cluster and len(study.sizings) == 1


def cluster_power_kw(study: "Study") -> float | None:
    """All networks and all servers. A server feeds the optics in its cages, so its own power holds them already."""
    bill = study.all_networks_bill
    if (kw := total([bill.power_kw, *(pool.power_kw for pool in study.pools)])) is None:
        return None
    if _is_counted(study):
        return round(kw - counted_optics_kw(bill.cabling[0], study.prices), 6)
    return round(kw - installed_optics_kw(study.all_networks_installation, study.prices), 6)


def racks_in_use(study: "Study") -> int | None:
    """The racks that hold a device after the phase shown. The others are kept free."""
    if study.refusal or not (floor := study.all_networks_bill.floor):
        return None
    if _is_counted(study):
        return int(np.count_nonzero(np.bincount(floor.device_racks(study.sizing.node_count))))
    return int(study.all_networks_installation.is_rack_used.sum())


def storage_gbyte_s(study: "Study") -> float | None:
    """What the storage servers deliver in all: each its own throughput, or what its network lets it send."""
    if not study.cluster:
        return None
    plan = study.cluster.plan
    rates = [
        pool.nodes * min(pool.gbyte_s, figures.gbyte_s_by_network.get(plan.storage_network.name, 0))
        for pool, figures in zip(plan.pools, study.pools, strict=True)
        if pool.gbyte_s
    ]
    return three_digits(sum(rates)) if any(rates) else None


def cluster_findings(study: "Study") -> list[Finding]:
    cluster = study.cluster
    assert cluster
    plan, sized = cluster.plan, cluster.sized
    findings = _of_sharing(study, sized[COMPUTE]) if COMPUTE in sized else []
    for name in {each.name for each in cluster.given.networks} - {each.name for each in plan.networks}:
        findings.append(_note(f"The network {name} runs on the compute switches, as two of them hold everything."))
    for network in plan.networks[1:]:
        if network.name not in sized and not cluster.refusal:
            findings.append(_note(f"No server has a port on the network {network.name}, so it has no switches."))
    for pool in plan.pools[1:]:
        if not pool.ports.keys() - {OUT_OF_BAND}:
            what = f"The pool {pool.name} has no port on any network that carries data."
            findings.append(Finding(what, "cluster_spec", "Give it ports, or add the network that it needs."))
    for name, mixed in sized.items():
        for group, share in zip(mixed.groups, mixed.shares, strict=True):
            if group.ratio and group.ratio * share < 1 - 1e-9:
                what = f"The pool {group.pool} asks for {ratio(group.ratio)} on {name} and gets {ratio(1 / share)}"
                findings.append(Finding(f"{what}: the links above its leaves set the limit.", "cluster_spec"))
    return findings


def cluster_warnings(study: "Study") -> list[Finding]:
    """What a blueprint or a pool does to the answer that its user may not expect."""
    return [finding for finding in cluster_findings(study) if finding.level == "warning"] if study.cluster else []


def _note(what: str) -> Finding:
    return Finding(what, "cluster_spec", level="note")


def _of_sharing(study: "Study", mixed: Mixed) -> list[Finding]:
    main, figures, whole = study.sizing, study.networks[0], study.sizings[-1]
    guests = [name for name in figures.links_by_pool if name != MAIN_POOL]
    findings, added = [], (mixed.leaves + mixed.spines + mixed.cores) * whole.topology.planes - whole.switch_count
    on_own_leaves = np.unique(mixed.seats.group[mixed.seats.leaf >= whole.leaves_in_use]).tolist()
    if added > 0 and on_own_leaves and not any(mixed.groups[group].sends for group in on_own_leaves):
        assert study.cluster
        shared, alone = study.cluster.bill(len(study.sizings), COMPUTE).cost, study.rollout.whole_bill.cost
        price = f" and {money(shared - alone, study.prices.currency)}" if shared and alone and shared > alone else ""
        extra = count(added, "more switch") + price
        what = f"No compute port is free for {listed(guests)}, which therefore costs {extra}."
        fix = {"nodes": whole.node_count - 1}
        remedy = f"Leave out one node, as the SuperPOD does, or remove {listed(guests)} from the pools."
        findings.append(Finding(what, "nodes", remedy, fix))
    elif mixed.is_pair:
        links = count(figures.switch_link_count, "link")
        findings.append(_note(f"The compute network is built as two switches joined by {links}, with no spine."))
    elif added:
        tiers = {"leaf": figures.leaf_count, "spine": figures.spine_count, "core": figures.core_count}
        counts = listed([count(amount, noun) for noun, amount in tiers.items() if amount])
        what = f"With {listed(guests)} on it, the compute network has {counts}."
        findings.append(_note(f"{what} A cost per GPU or per node charges all of it to the main pool."))
    if (busy := study.pools[0].per_node_gbyte_s or 0) < main.per_node_gbyte_s * (1 - 1e-9):
        findings.append(
            _note(
                "The design's bandwidths hold while the other ports of the compute network are idle. When all send "
                f"at once, a node gets at least {bandwidth(busy)}."
            )
        )
    if len(study.sizings) > 1 and study.design.phase_policy != SPINES_FIRST:
        findings.append(_note("A compute network that is shared or has no spine is always bought spines first."))
    return findings


def departures(study: "Study") -> list[str]:
    """Where this result leaves the published design of its blueprint."""
    if not study.design.cluster_blueprint:
        return []
    blueprint, sizing = blueprint_of(study.design.cluster_blueprint), study.sizings[-1]
    (least, most), found = blueprint.published_nodes, []
    if not least <= sizing.node_count <= most:
        found.append(
            f"The source covers {least:,} to {most:,} nodes; at {sizing.node_count:,} its rules are carried on."
        )
    if not is_one_of(sizing.node, blueprint.published_node_types):
        found.append("The source has no design for this node type, which is given the ports of the source's own.")
    if study.design.switch not in blueprint.switches:
        found.append("The compute switch is not the source's.")
    if study.design.cluster_spec:
        found.append("Pools or networks were changed from the blueprint's.")
    return [*found, *blueprint.departures]
