"""A study's address plan, and what it knows of each network's technology."""

from functools import lru_cache

from fabric.model.address_pools import AddressPools
from fabric.model.cluster import COMPUTE
from fabric.model.phasing import SPINES_FIRST
from fabric.model.switches import Switch, switch_of
from fabric.physical.addresses import AddressPlan, plan_addresses, plan_of_part, with_passing_links
from fabric.planning.study import Study
from fabric.topologies.naming import Naming


def switches_of(study: Study) -> dict[str, Switch | None]:
    """The leaf of each network; None where it is generic."""
    if study.cluster is None:
        return {COMPUTE: switch_of(study.design.switch) if study.design.switch else None}
    return {network.name: network.leaf.model for network in study.cluster.plan.networks}


def technologies_of(study: Study) -> dict[str, str | None]:
    return {network: switch.technology if switch else None for network, switch in switches_of(study).items()}


def ethernet_networks(study: Study) -> list[str]:
    """A generic switch is taken for an Ethernet one."""
    return [name for name, technology in technologies_of(study).items() if technology in (None, "ethernet")]


@lru_cache(maxsize=1)
def address_plan(study: Study, pools: AddressPools) -> AddressPlan:
    """Plan a study's addresses. They are cut from the plan of all networks in the last phase, so they never change."""
    last = len(study.sizings)
    whole = study.cluster.installation(last, Naming()) if study.cluster else study.rollout.installation(last)
    for phase in range(1, last) if study.design.phase_policy != SPINES_FIRST and not study.shares_compute else ():
        whole = with_passing_links(whole, study.rollout.installation(phase))
    plan = plan_addresses(whole, ethernet_networks(study), pools)
    return plan if study.installation is whole else plan_of_part(plan, whole, study.installation)
