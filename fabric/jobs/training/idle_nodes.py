"""How many of a design's GPUs a job takes, when their count divides so badly that a team would leave some idle."""

from contextlib import suppress
from functools import lru_cache

from fabric.jobs.gpu_job import largest_job, node_of
from fabric.jobs.groups import group_traffic
from fabric.jobs.training.job import TrainingJob
from fabric.jobs.training.refusals import JobError
from fabric.jobs.training.search import LayoutSearch
from fabric.jobs.training.setting import setting_for
from fabric.model.node_text import node_to_text
from fabric.model.sizing import Sizing
from fabric.model.topology import Topology
from fabric.topologies import size_if_possible

_LEAST_USED_SHARE = 0.9
# Less than this is within the error of the model, and no reason to leave nodes idle.
_LEAST_GAIN_SHARE = 0.03
# A power of two times an odd number up to this divides well enough.
_MOST_ODD_PART = 9


def gpus_used(sizing: Sizing, job: TrainingJob) -> int:
    """Choose how many GPUs to run on. A non-blocking stand-in decides, so designs with the same nodes agree."""
    if any(getattr(job, key) for key in ("gpus", "tensor", "pipeline", "context", "expert")):
        return job.gpus or largest_job(sizing)
    node, gpus = node_of(sizing), largest_job(sizing)
    if not _rounder_counts(nodes := gpus // node.gpu_count):
        return gpus
    stand_in = size_if_possible(Topology(node=node_to_text(node), nodes=nodes, radix=256, link_gbit_s=400))
    return _quickest_gpus(stand_in, job.changed(scattered=False, tokens=None)) if stand_in else gpus


@lru_cache(maxsize=64)
def _quickest_gpus(sizing: Sizing, job: TrainingJob) -> int:
    setting, node_gpus = setting_for(sizing, job), node_of(sizing).gpu_count
    rates: dict[int, float] = {}
    for gpus in (setting.gpus, *(nodes * node_gpus for nodes in _rounder_counts(sizing.node_count))):
        with suppress(JobError):
            search = LayoutSearch(setting.on(gpus), group_traffic(sizing, gpus, False))
            rates[gpus] = search.setting.step_tokens / search.best().seconds
    if setting.gpus not in rates:
        return setting.gpus
    rates[setting.gpus] *= 1 + _LEAST_GAIN_SHARE
    return max(rates, key=rates.__getitem__)


def _odd_part(amount: int) -> int:
    return amount // (amount & -amount)


def _rounder_counts(nodes: int) -> list[int]:
    """List node counts just below with no prime factor above 7: the nearest two, and the two that halve most."""
    if not nodes or _odd_part(nodes) <= _MOST_ODD_PART:
        return []
    below = range(nodes - 1, int(nodes * _LEAST_USED_SHARE), -1)
    counts = [each for each in below if pow(2 * 3 * 5 * 7, each.bit_length(), each) == 0]
    return sorted({*counts[:2], *sorted(counts, key=_odd_part)[:2]}, reverse=True)
