"""A mix on a cluster in a few figures: where its jobs land, and the bandwidth they get while sharing links."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from fabric.jobs.collectives import Collective
from fabric.jobs.placed_traffic import SHOWN, Flows, fair_gbyte_s, flows_of
from fabric.jobs.slurm import MixResult, Run
from fabric.jobs.slurm.simulation import Progress
from fabric.model.certainty import Certainty
from fabric.model.findings import Finding
from fabric.model.sizing import Sizing
from fabric.model.units import count

MOMENTS = 50


class Observation(NamedTuple):
    gpus: int
    gbyte_s: float
    kept: float


@dataclass(frozen=True)
class Spread:
    """One collective's bandwidth over GPU time. `low` is the 10th percentile; `kept` is a share of the unblocked rate.

    `mean_stretch` is how many times as long the collective takes as it does unblocked.
    """

    low_gbyte_s: float
    median_gbyte_s: float
    mean_kept: float
    low_kept: float
    mean_stretch: float

    @classmethod
    def of(cls, observations: Sequence[Observation]) -> "Spread":
        gpus, gbyte_s, kept = np.array(observations).T
        low, median = np.quantile(gbyte_s, (0.1, 0.5), weights=gpus, method="inverted_cdf").tolist()
        low_kept = np.quantile(kept, 0.1, weights=gpus, method="inverted_cdf")
        mean_kept, mean_stretch = np.average([kept, 1 / kept], axis=1, weights=gpus).tolist()
        return cls(low, median, mean_kept, float(low_kept), mean_stretch)


Spreads = dict[Collective, Spread]


@dataclass(frozen=True, kw_only=True)
class MixReport:
    """The figures of one run of a mix. The spreads are empty where bandwidth is unknown, or no job used the fabric."""

    gpu_count: int
    job_count: int
    rejected_count: int
    utilisation: float
    stranded_gpus: float
    leaf_noun: str = "leaf"
    has_links: bool = True
    """False on a site, whose files give no link counts or speeds."""
    one_leaf_share: float
    multi_node_one_leaf_share: float | None
    on_fabric_share: float
    """The share of the GPU time in use that goes to jobs which use the fabric."""
    spreads: Spreads
    spreads_by_size: dict[int, Spreads]
    """The spreads for each size of job, rounded up to a power of two GPUs."""
    certainty: Certainty
    findings: tuple[Finding, ...]


def report_mix(result: MixResult, sizing: Sizing | None, progress: Progress | None = None) -> MixReport:
    """Sum up a run. `sizing` is None for a site's cluster. Warm-up jobs load the links, and count in no figure."""
    seen: dict[Collective, list[Observation]] = {name: [] for name in SHOWN}
    flows: dict[int, Flows] = {}
    is_upper_bound, busy_gpus = False, 0
    for moment, running in enumerate(result.snapshots(MOMENTS) if sizing else ()):
        runs = [run for run in running if len(run.shares) > 1]
        busy_gpus += sum(run.gpu_count for run in running if not run.warm_up)
        known, flows = flows, {}
        for place, run in enumerate(runs):
            if progress and place % 200 == 0:
                progress(moment, MOMENTS)
            flows[id(run)] = known.get(id(run)) or (flows_of(sizing, run.shares) if sizing else {})
        for name in SHOWN:
            seen[name] += _observed(runs, flows, name)
        is_upper_bound |= any(flow.alone.bus_is == "at most" for own in flows.values() for flow in own.values())
    sizes = sorted({_size_class(one.gpus) for one in seen[SHOWN[0]]})
    return MixReport(
        gpu_count=result.gpu_count,
        job_count=len(result.jobs),
        rejected_count=result.rejected_count,
        utilisation=result.utilisation,
        stranded_gpus=result.stranded_gpus,
        leaf_noun=result.leaf_noun,
        has_links=sizing is not None,
        one_leaf_share=result.one_leaf_share,
        multi_node_one_leaf_share=result.multi_node_one_leaf_share,
        on_fabric_share=sum(one.gpus for one in seen[SHOWN[0]]) / max(1, busy_gpus),
        spreads={name: Spread.of(own) for name, own in seen.items() if own},
        spreads_by_size={
            size: {name: Spread.of([one for one in own if _size_class(one.gpus) == size]) for name, own in seen.items()}
            for size in sizes
        },
        certainty="at most" if is_upper_bound else "estimate",
        findings=(*_too_short(result), *result.findings),
    )


def _observed(runs: list[Run], flows: dict[int, Flows], name: Collective) -> list[Observation]:
    on_fabric = [(run, flow) for run in runs if (flow := flows[id(run)][name]).unblocked_gbyte_s]
    rates = fair_gbyte_s([flow for _, flow in on_fabric]).tolist()
    return [
        Observation(flow.alone.gpus, gbyte_s, gbyte_s / (flow.unblocked_gbyte_s or 1))
        for (run, flow), gbyte_s in zip(on_fabric, rates, strict=True)
        if not run.warm_up
    ]


def _size_class(gpus: int) -> int:
    return 1 << (gpus - 1).bit_length()


def _too_short(result: MixResult) -> list[Finding]:
    """Warn if warm-up jobs still hold much of the cluster, since they leave it tidier than real use does."""
    at_end = result.running_at(result.span_s)
    if 4 * sum(run.gpu_count for run in at_end if run.warm_up) <= sum(run.gpu_count for run in at_end):
        return []
    what = f"{count(len(result.jobs), 'job')} do not turn this cluster over, so it is less fragmented than in use."
    return [Finding(what, "mix", "Run more jobs.")]
