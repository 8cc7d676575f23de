"""Turn a blueprint and a user's changes into a plan of pools and networks, or refuse them."""

from dataclasses import replace
from functools import lru_cache
from math import ceil

from fabric.model.adapters import Adapter, adapter_of
from fabric.model.blueprints import ServerKind, blueprint_of, server_kinds
from fabric.model.cluster import (
    COMPUTE,
    IN_BAND,
    MAIN_POOL,
    OUT_OF_BAND,
    PDU,
    ROLES,
    STORAGE,
    ClusterSpec,
    NetworkSpec,
    PoolSpec,
    Ports,
    cluster_spec_of,
    parse_ports,
)
from fabric.model.errors import quote
from fabric.model.limits import MAX_CLUSTER_LINKS
from fabric.model.node_text import node_catalogue
from fabric.model.numbers import ceil_div
from fabric.model.sizing import Sizing
from fabric.model.switches import switch_of
from fabric.model.topology import Topology
from fabric.model.units import BITS_PER_BYTE, count
from fabric.nodes.defaults import usual_size
from fabric.physical.cluster_plan import ClusterPlan, Network, Pool, Uplinks, spec_refusal
from fabric.physical.hardware import Hardware, hardware_of
from fabric.physical.racks import Load
from fabric.topologies import size

_USUAL_SWITCHES = {STORAGE: "nvidia-qm9700", IN_BAND: "nvidia-sn4600c", OUT_OF_BAND: "nvidia-sn2201"}
_USUAL_PORTS = {STORAGE: "2x400", IN_BAND: "2x100", OUT_OF_BAND: "1x1"}
_SPINES_BY_UPLINK = ((25, "nvidia-sn3420"), (100, "nvidia-sn4600c"), (float("inf"), "nvidia-sn4600"))
_SERVER = ServerKind(title="Server", rack_units=1, kw=1, ports={OUT_OF_BAND: "1x1"}, source="Assumed")
_SWITCH_WORDS = ("leaf", "spine", "core", PDU)


@lru_cache(maxsize=64)
def plan_cluster(main: Sizing, switch: str | None, blueprint: str | None, spec: str | None) -> ClusterPlan:
    """Raises DesignError where a port has no network, a switch cannot serve a speed, or a network cannot be wired."""
    own, chosen = cluster_spec_of(spec), blueprint_of(blueprint) if blueprint else None
    given = chosen.cluster_for(main.node) if chosen else ClusterSpec()
    if chosen and chosen.site_gbit_s_per_gpu:
        site = NetworkSpec(name=IN_BAND, site_gbit_s=min(1e7, chosen.site_gbit_s_per_gpu * (main.gpu_count or 0)))
        given = given.overlaid(ClusterSpec(networks=(site,)))
    plan = ClusterPlan(main, (), _networks(main, switch, given, own), chosen.converges if chosen else "")
    by_name, own_by_name = ({pool.name: pool for pool in each.pools} for each in (given, own))
    names = dict.fromkeys([MAIN_POOL, *by_name, *own_by_name])
    pools = (_pool(plan, by_name.get(name), own_by_name.get(name) or PoolSpec(name=name)) for name in names)
    plan = replace(plan, pools=tuple(pool for pool in pools if pool.nodes))
    links = sum(pool.nodes * ports.amount for pool in plan.pools for ports in pool.ports.values())
    if (links := 2 * links + main.endpoint_link_count + main.switch_link_count) > MAX_CLUSTER_LINKS:
        raise spec_refusal(
            f"This cluster has about {links:,} links, and pools and networks are planned up to "
            f"{MAX_CLUSTER_LINKS:,}. Plan a part of it, or its compute fabric alone."
        )
    for network in plan.networks:
        plan.sized(network, plan.groups(network))
    return plan


def fitted_sizing(plan: ClusterPlan) -> Sizing:
    """The main pool's sizing. Groups that other pools add take global links from every pair, so they count in it."""
    main, compute = plan.main, plan.networks[0]
    mixed = plan.sized(compute, plan.groups(compute))
    if mixed and mixed.backbone and main.switches_per_block and mixed.backbone.blocks > main.blocks:
        return size(main.topology.varied(nodes=main.node_count, groups=mixed.backbone.blocks))
    return main


def _networks(main: Sizing, switch: str | None, given: ClusterSpec, own: ClusterSpec) -> tuple[Network, ...]:
    """A role that the user gives to a network is taken from the blueprint's."""
    specs = ClusterSpec(networks=(NetworkSpec(name=COMPUTE),)).overlaid(given).overlaid(own).networks
    known, taken = {COMPUTE, *(spec.name for spec in given.networks)}, dict[str, str]()
    for spec in own.networks:
        if spec.roles is None and spec.name not in (*known, *ROLES):
            raise spec_refusal(f"The network {quote(spec.name)} has no role. Give it some of: {', '.join(ROLES[1:])}.")
        for role in spec.roles if spec.roles is not None else [spec.name] * (spec.name not in known):
            if (other := taken.setdefault(role, COMPUTE if role == COMPUTE else spec.name)) != spec.name:
                raise spec_refusal(
                    f"The networks {quote(other)} and {quote(spec.name)} both carry {role}. Give the role to one."
                )
    networks = []
    for spec in specs:
        wanted = {*((spec.name,) if spec.roles is None else spec.roles), *[COMPUTE] * (spec.name == COMPUTE)}
        roles = tuple(role for role in ROLES if role in wanted and taken.get(role, spec.name) == spec.name)
        if spec.name == COMPUTE:
            networks.append(_compute(spec, roles, hardware_of(main.topology, switch), switch))
        elif roles:
            networks.append(_network(spec, roles))
    return tuple(sorted(networks, key=lambda network: OUT_OF_BAND in network.roles and network.name != COMPUTE))


def _compute(spec: NetworkSpec, roles: tuple[str, ...], hardware: Hardware, switch: str | None) -> Network:
    if OUT_OF_BAND in roles:
        raise spec_refusal(
            "The compute network cannot carry out-of-band, which must work without it. Add a network for it."
        )
    is_same_switch = spec.switch and switch_of(spec.switch) == hardware.model
    for key in ("switch", "spine_switch", "oversubscription", "leaves", "spines"):
        if getattr(spec, key) is not None and not (key == "switch" and is_same_switch):
            raise spec_refusal(
                f"The compute network takes no {key} here. Set the design's own switch, down, up, leaves and spines."
            )
    return Network(spec, roles, hardware, hardware, switch)


def _network(spec: NetworkSpec, roles: tuple[str, ...]) -> Network:
    def hardware(switch: str, gbit_s: float | None = None) -> Hardware:
        """Set a switch up as it is sold, or in its slowest mode that has this speed."""
        modes = switch_of(switch).modes
        mode = next((mode for mode in reversed(modes) if gbit_s and mode.link_gbit_s >= gbit_s), modes[0])
        return hardware_of(Topology(radix=mode.radix, link_gbit_s=mode.link_gbit_s), switch)

    usual = "nvidia-sn5600" if {STORAGE, IN_BAND} <= set(roles) else _USUAL_SWITCHES[roles[0]]
    switch = spec.switch or usual
    model, uplinks, first = switch_of(switch), None, switch_of(switch).cages
    for amount, form, gbit_s in model.extra_cages:
        if gbit_s > model.cage_gbit_s and amount > 1 and not uplinks:
            uplinks = Uplinks(amount, first, form, gbit_s)
        first += amount
    leaf = hardware(switch)
    up_gbit_s = uplinks.gbit_s if uplinks else leaf.link_gbit_s
    above = spec.spine_switch or (next(s for most, s in _SPINES_BY_UPLINK if up_gbit_s <= most) if uplinks else switch)
    network = Network(spec, roles, leaf, hardware(above, up_gbit_s), switch, uplinks)
    spine = switch_of(above)
    if spine.technology != model.technology or (spine.cage_form == "RJ45") != (
        not uplinks and leaf.cage.form == "RJ45"
    ):
        raise spec_refusal(
            f"In the network {quote(spec.name)}, no cable joins the {model.title} to the {spine.title}. "
            "Leave spine_switch empty, or choose one of the same kind."
        )
    return network


def _kind(pool: PoolSpec) -> tuple[str, ServerKind, Adapter]:
    """A pool with no kind is of the kind that it is named after, if there is one."""
    kinds, word = server_kinds(), "-".join((pool.kind or "").lower().split())
    word = word or (pool.name.lower() if pool.name.lower() in (*kinds, *node_catalogue()) else "")
    if node := node_catalogue().get(word):
        size = usual_size(node)
        nics = {COMPUTE: str(Ports(len(node.fabric_nics), node.nic_gbit_s))} if node.nic_gbit_s else {}
        facts = {"rack_units": node.rack_units or size.rack_units, "kw": node.kw or size.kw}
        return (
            word,
            _SERVER.model_copy(update=facts | {"title": node.name, "ports": nics | _USUAL_PORTS}),
            adapter_of(node),
        )
    if word and word not in kinds:
        raise spec_refusal(
            f"The pool {quote(pool.name)} is of the unknown kind {quote(pool.kind)}. "
            f"Choose from: {', '.join([*kinds, *node_catalogue()])}."
        )
    return word, kinds.get(word, _SERVER), Adapter()


def _pool(plan: ClusterPlan, given: PoolSpec | None, own: PoolSpec) -> Pool:
    spec, main, name = given.overlaid(own) if given else own, plan.main, own.name
    if name.lower() in _SWITCH_WORDS or (name != MAIN_POOL and name.lower() == MAIN_POOL):
        raise spec_refusal(f"Other devices are named after {quote(name)}. Give the pool another name.")
    if name.lower() == "default":
        raise spec_refusal(f"Slurm cannot have a partition named {quote(name)}. Give the pool another name.")
    if name == MAIN_POOL:
        if own.model_dump(exclude_none=True).keys() - {"name", "ports", "rails"} or COMPUTE in (own.ports or {}):
            raise spec_refusal(
                f"The pool {quote(name)} is the design's own, so its count, type and compute ports are the design's. "
                "Give only its other ports here, or name a new pool otherwise."
            )
        usual = {role: ports for role, ports in _USUAL_PORTS.items() if role not in plan.networks[0].roles}
        ports = _ports(plan, own, (given.ports or {}) if given else usual)
        title = main.node.name if main.node else _SERVER.title
        return Pool(name, MAIN_POOL, title, main.node_count, Load(0, 0), ports, Adapter(), spec)
    word, kind, adapter = _kind(spec)
    # A name alone adds no data port to those that are listed.
    usual = (_SERVER if spec.ports and not spec.kind else kind).ports | ((given and given.ports) or {})
    if not plan.carrier(STORAGE) and STORAGE in usual and not kind.manages and word in server_kinds():
        usual = {COMPUTE: usual[STORAGE]} | usual
    gbyte_s, nodes = spec.gbyte_s or kind.gbyte_s, spec.nodes
    if own.gbyte_s_per_gpu and own.nodes is None:
        nodes = None
    if given and kind.manages and own.nodes is None:
        managed = [plan.carrier(role) for role, text in usual.items() if role != OUT_OF_BAND and text != "0"]
        is_needed = all(each and each.leaf.technology == kind.manages for each in managed)
        nodes = nodes if is_needed and not (STORAGE in usual and STORAGE in plan.networks[0].roles) else 0
    if nodes is None and spec.gbyte_s_per_gpu and (main.gpu_count or not own.gbyte_s_per_gpu):
        ports = _ports(plan, own, usual)
        line = sum(
            each.amount * each.gbit_s / BITS_PER_BYTE for role, each in ports.items() if role in (STORAGE, COMPUTE)
        )
        each_gbyte_s = min(filter(None, (gbyte_s, line)), default=0)
        nodes = ceil(spec.gbyte_s_per_gpu * (main.gpu_count or 0) / each_gbyte_s - 1e-9) if each_gbyte_s else None
    if nodes is None:
        raise spec_refusal(
            f"The pool {quote(name)} has no count. Give its nodes; or gbyte_s_per_gpu, with a GPU node type in the "
            "design and storage ports on the pool."
        )
    load = Load(spec.rack_units or kind.rack_units, spec.kw or kind.kw)
    ports = _ports(plan, own, usual) if nodes else {}
    if COMPUTE in ports and not adapter.speaks(technology := plan.networks[0].leaf.technology):
        raise spec_refusal(
            f"The NICs of the pool {quote(name)} do not speak {technology}. Choose another kind or switch."
        )
    return Pool(name, word or "server", kind.title, nodes, load, ports, adapter, spec, gbyte_s, not kind.manages)


def _ports(plan: ClusterPlan, own: PoolSpec, usual: dict[str, str]) -> dict[str, Ports]:
    """The usual ports give way to what the networks can serve. The user's own are refused instead."""
    ports = {}
    for role, text in usual.items():
        if (network := plan.carrier(role)) and (amount := parse_ports(text).amount):
            gbit_s = network.nearest_gbit_s(parse_ports(text).gbit_s)
            ports[role] = Ports(ceil_div(amount, network.leaf.planes) * network.leaf.planes, gbit_s)
    for key, text in (own.ports or {}).items():
        named = next((each for each in plan.networks if each.name == key), None)
        role, mine = key if key in ROLES or not named else named.roles[0], parse_ports(text)
        ports.pop(role, None)
        if mine.amount:
            _check_served(own.name, role, mine, plan.carrier(role))
            ports[role] = mine
    return ports


def _check_served(pool: str, role: str, ports: Ports, network: Network | None) -> None:
    has = f"The pool {quote(pool)} has {ports.amount} × {ports.gbit_s:g}G for {role if role in ROLES else quote(role)}"
    if network is None:
        add = f"Add a network with the role {role}" if role in ROLES else f"Choose from: {', '.join(ROLES)}"
        raise spec_refusal(f"{has}, and no network carries that. {add}, or remove those ports.")
    leaf = network.leaf
    if not network.slowest_gbit_s <= ports.gbit_s <= leaf.link_gbit_s:
        speeds = f"{network.slowest_gbit_s:g}G" if network.slowest_gbit_s else "any speed up"
        speeds = f"{speeds} to {leaf.link_gbit_s:g}G" if network.slowest_gbit_s < leaf.link_gbit_s else f"only {speeds}"
        raise spec_refusal(
            f"{has}, and the {leaf.leaf.title} of the network {quote(network.name)} serves {speeds}. "
            "Give the ports such a speed, or the network another switch."
        )
    if ports.amount % leaf.planes:
        raise spec_refusal(
            f"{has}, which cannot be dealt over {count(leaf.planes, 'plane')}. "
            f"Give it a multiple of {leaf.planes} ports."
        )
