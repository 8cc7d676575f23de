"""What jobs get while all of them communicate at once."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fabric.jobs.collectives import Collective, Estimate, Floats, Limit
from fabric.jobs.placed_traffic import SHOWN, Flow, Flows

SHARING_MODEL = (
    "While sharing, every job runs the same collective without a pause, and traffic spreads evenly over equal routes. "
    "Jobs on a full NIC, leaf uplink, pod uplink or global link are slowed by the same factor, rail by rail and plane "
    "by plane, and what a job cannot use goes to the others. Real jobs also compute, and so collide less."
)
_ROUNDING = 1 + 1e-9


def while_sharing(jobs: Sequence[Flows]) -> list[dict[Collective, Estimate]]:
    """Each job's estimates, with `other jobs` as the limit where they are."""
    estimates = [{name: flow.alone for name, flow in flows.items()} for flows in jobs]
    for name in SHOWN:
        places = [place for place, flows in enumerate(jobs) if flows and flows[name].unblocked_gbyte_s]
        for place, gbyte_s in zip(places, fair_gbyte_s([jobs[place][name] for place in places]), strict=True):
            alone = estimates[place][name]
            if gbyte_s * _ROUNDING < (alone.bus_gbyte_s or 0):
                estimates[place][name] = replace(alone, limits=(*alone.limits, Limit("other jobs", float(gbyte_s))))
    return estimates


def fair_gbyte_s(flows: Sequence[Flow]) -> Floats:
    """Bus bandwidths of flows that use the fabric: max-min fair in the share of its unblocked rate that each keeps."""
    if not flows:
        return np.zeros(0)
    unblocked = np.array([flow.unblocked_gbyte_s for flow in flows], dtype=np.float64)
    most = np.array([flow.alone.bus_gbyte_s for flow in flows], dtype=np.float64) / unblocked
    job = np.repeat(np.arange(len(flows)), [len(flow.links) for flow in flows])
    numbers, link = np.unique(np.concatenate([flow.links for flow in flows]), return_inverse=True)
    fill = np.concatenate([flow.fills for flow in flows]) * unblocked[job]
    room, kept = np.ones(len(numbers)), most.copy()
    # A link's even share only rises as jobs settle, so each round settles all that no other link holds back.
    while len(job):
        even = room[link] / np.bincount(link, fill)[link]
        kept[job] = most[job]
        np.minimum.at(kept, job, even)
        least = np.full(len(numbers), np.inf)
        np.minimum.at(least, link, kept[job])
        is_settled = kept * _ROUNDING >= most
        is_settled[job[even <= least[link] * _ROUNDING]] = True
        done = is_settled[job]
        room -= np.bincount(link[done], (fill * kept[job])[done], len(room))
        job, link, fill = job[~done], link[~done], fill[~done]
    return np.asarray(kept * unblocked)
