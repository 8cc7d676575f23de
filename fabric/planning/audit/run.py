"""A whole audit from its inputs. Inputs and results can be pickled, so it can run in another process."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cache

import numpy as np
from numpy.typing import NDArray

from fabric.model.cluster import COMPUTE
from fabric.model.wiring import Role, Wiring
from fabric.planning.addressing import ethernet_networks
from fabric.planning.audit.bandwidth import BandwidthCost, bandwidth_between, bandwidth_cost
from fabric.planning.audit.built import Alias, ImportedFabric
from fabric.planning.audit.example import with_seeded_faults
from fabric.planning.audit.faults import compare
from fabric.planning.audit.listed_run import audit_listing
from fabric.planning.audit.result import Audit
from fabric.planning.audit.tags import tags_of
from fabric.planning.design import Design
from fabric.planning.study import Study
from fabric.planning.workspace import Workspace
from fabric.topologies.naming import Naming

_OF_DEVICES = ("names", "roles")


def run_audit(
    workspace: Workspace,
    design: Design,
    built: ImportedFabric | None,
    aliases: Mapping[str, Alias],
    report: Callable[[float, str], object] = lambda share, words: None,
    network: str | None = None,
) -> tuple[Audit, BandwidthCost]:
    """With no built cluster, the design's own wiring with made-up faults stands in for one.

    With no `network`, a file is held against the networks whose switches it names, or else against compute.
    """
    report(0.05, "Comparing the links")
    study = workspace.study(design).only(network)
    if built and built.listing:
        installation = workspace.study(design).named_installation(workspace.naming)
        return audit_listing(installation, study.sizing, ethernet_networks(study), built, aliases, study.network)
    if study.cluster and not network:
        named = _networks_named(study, workspace.naming, built.wiring) if built else []
        if built and len(named) > 1:
            return _audit_all(study, workspace.naming, built, aliases)
        study = study.only(named[0] if named else COMPUTE)
    # In a cable list, a switch at the far end of a management link is still a switch.
    naming = workspace.naming
    wiring = study.named_wiring(naming) if study.is_as_sized else study.named_installation(naming).wiring
    if built is None:
        built, aliases = with_seeded_faults(wiring), {}
    result = compare(wiring, study.most_split, built, aliases, cache(lambda: tags_of(study, wiring)))
    report(0.5, "Routing both fabrics")
    if study.is_as_sized:
        return result, bandwidth_cost(study.sizing, len(result.planes), built.wiring)
    return result, bandwidth_between(_with_links(wiring, np.isin(wiring.plane, result.planes)), built.wiring)


def _networks_named(study: Study, naming: Naming, built: Wiring) -> list[str]:
    """List the design's networks whose leaves have links to nodes in the file."""
    if study.refusal:
        return []
    devices = study.named_installation(naming).devices
    network_of = dict(zip(devices.name, devices.network, strict=True))
    ends = np.stack([built.a_device, built.b_device])
    leaves = np.unique(ends[:, (built.roles[ends] == Role.NODE).any(axis=0)])
    found = {network_of.get(built.names[leaf]) for leaf in leaves.tolist() if built.roles[leaf] != Role.NODE}
    return [each.name for each in study.networks if each.name in found]


def _audit_all(
    study: Study, naming: Naming, built: ImportedFabric, aliases: Mapping[str, Alias]
) -> tuple[Audit, BandwidthCost]:
    """A cable list of several networks. The bandwidth is that of the compute network."""
    wiring, compute = study.named_installation(naming).wiring, study.named_wiring(naming)
    result = compare(wiring, study.most_split, built, aliases, cache(lambda: tags_of(study, wiring)))
    found, names = built.wiring, np.array(compute.names)
    is_known, is_switch = (np.isin(found.names, each) for each in (names, names[compute.roles != Role.NODE]))
    ends = np.stack([found.a_device, found.b_device])
    own = is_known[ends].all(axis=0) & is_switch[ends].any(axis=0)
    return result, bandwidth_between(compute, _with_links(found, own) if own.any() else compute)


def _with_links(wiring: Wiring, kept: NDArray[np.bool_]) -> Wiring:
    columns = {
        name: value[kept] for name, value in vars(wiring).items() if name not in _OF_DEVICES and value is not None
    }
    return replace(wiring, **columns)
