"""Long work on a mix, done in a worker and kept for the session."""

from dataclasses import dataclass

from fabric.jobs import slurm
from fabric.jobs.mix_report import MixReport, report_mix
from fabric.jobs.placed_traffic import Flows, flows_of
from fabric.jobs.target import Target, design_target
from fabric.jobs.workload import Workload
from fabric.model.topology import Topology
from fabric.ui import state, work

BUSY_AFTER_JOBS = 500

_MOST_REPORTS = 200


@dataclass(frozen=True)
class Neighbours:
    """The jobs that are running when another is submitted."""

    held: tuple[slurm.Share, ...] = ()
    flows: tuple[Flows, ...] = ()


def _portable(target: Target) -> Topology | Target:
    """Return what a worker can build the target from. A design's cluster has a GPU picker, which cannot be pickled."""
    return target.sizing.topology if target.sizing else target


def _target(source: Topology | Target) -> Target:
    return source if isinstance(source, Target) else design_target(source)


def run_mix(target: Target, prefix: str = "") -> MixReport:
    workload, words = state.workspace().workload.replace(compared=False), f"{prefix}Running the job mix"
    return work.result(
        "mix", words, _report, _portable(target), workload, key=(target.key, workload), keep=_MOST_REPORTS
    )


def _report(source: Topology | Target, workload: Workload) -> MixReport:
    target = _target(source)
    result = workload.simulated(target.cluster, work.steps("Placing jobs: {:,} of {:,}, warm-up included"))
    return report_mix(result, target.sizing, work.steps("Sharing links: moment {:,} of {:,}"))


def busy_cluster(target: Target) -> Neighbours:
    short = state.workspace().workload.replace(job_count=BUSY_AFTER_JOBS, compared=False)
    return work.result(
        "busy", "Filling the cluster", _neighbours, _portable(target), short, key=(target.key, short), keep=2
    )


def _neighbours(source: Topology | Target, workload: Workload) -> Neighbours:
    target = _target(source)
    result = workload.simulated(target.cluster, work.steps("Placing jobs: {:,} of {:,}"))
    running, flows = result.running_at(result.span_s), []
    progress = work.steps("Loading the links: {:,} of {:,} jobs")
    for done, run in enumerate(running):
        progress(done, len(running))
        if target.sizing and len(run.shares) > 1:
            flows.append(flows_of(target.sizing, run.shares))
    return Neighbours(tuple(share for run in running for share in run.shares), tuple(flows))
