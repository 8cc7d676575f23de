"""What a training job takes on each design, in days and in money, against a baseline."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

from fabric.jobs.training.estimate import TrainingEstimate, estimate_training, measured_compute_scale
from fabric.jobs.training.job import TrainingJob
from fabric.jobs.training.step import OVERLAP_CASES, Overlap
from fabric.model.errors import DesignError, FabricError
from fabric.model.parts import GPU, KWH
from fabric.nodes.defaults import usual_size
from fabric.planning.study import Study

_SECONDS_PER_HOUR = 3600
# The largest that fits is set beside a job of the other kind.
_DENSE, _WITH_EXPERTS = ("llama-3.1-70b", "llama-3.1-8b"), ("deepseek-v3", "gpt-oss-120b", "mixtral-8x7b")
_KEYS_OF_THE_CLUSTER = ("tokens", "gpus", "gpu", "scattered", "precision", "software", "overlap")
_RATIOS = (1, 1.25, 1.5, 2, 3, 4, 7)


class ClusterCost(NamedTuple):
    """What the servers and the network cost to buy, and in electricity over the site's years."""

    purchase: float
    electricity: float

    @property
    def total(self) -> float:
        return self.purchase + self.electricity


@dataclass(frozen=True, eq=False)
class Outcome:
    """One job on one design. Without an `estimate`, `refusal` says why; without a `cost`, `unpriced` does."""

    study: Study
    estimate: TrainingEstimate | None
    cost: ClusterCost | None
    refusal: FabricError | None = None
    unpriced: str = ""

    def cluster_tokens_per_second(self, overlap: Overlap = "as the job") -> float | None:
        """GPUs outside a job of a given size are taken to do work of the same worth."""
        if self.estimate is None:
            return None
        return self.estimate.tokens_per_second(overlap) * (self.study.sizing.gpu_count or 0) / self.estimate.held_gpus

    @property
    def cost_per_token(self) -> float | None:
        rate, seconds = self.cluster_tokens_per_second(), self.study.site.running_hours * _SECONDS_PER_HOUR
        return self.cost.total / (rate * seconds) if self.cost and rate and seconds else None

    @property
    def run_cost(self) -> float | None:
        """The cost of training the job's tokens once."""
        return self.cost_per_token * self.estimate.setting.job.tokens if self.estimate and self.cost_per_token else None

    def net_saving(self, baseline: "Outcome", overlap: Overlap = "as the job") -> float | None:
        """The difference in cost a token, times the tokens that the baseline trains in the site's years."""
        own, theirs = self.cluster_tokens_per_second(overlap), baseline.cluster_tokens_per_second(overlap)
        if not (self.cost and baseline.cost and own and theirs):
            return None
        return baseline.cost.total - self.cost.total * (theirs / own)

    def net_saving_range(self, baseline: "Outcome") -> tuple[float, float] | None:
        """The least and the most, from full overlap to none."""
        savings = [saving for overlap in OVERLAP_CASES if (saving := self.net_saving(baseline, overlap)) is not None]
        return (min(savings), max(savings)) if savings else None

    def as_dict(self, baseline: "Outcome") -> dict[str, Any]:
        """The keys of `train --json`."""
        if (estimate := self.estimate) is None:
            return {"name": self.study.design.name, "fits": False, "warnings": [str(self.refusal)]}
        setting, (low, high) = estimate.setting, self.net_saving_range(baseline) or (None, None)
        warnings = [str(finding) for finding in estimate.findings if finding.level == "warning"]
        return {
            "name": self.study.design.name,
            "model": setting.model.name,
            "parameter_count": setting.model.parameter_count,
            "active_parameter_count": setting.model.active_parameter_count,
            "gpus": setting.gpus,
            "sequence": setting.sequence,
            "global_batch": setting.global_batch,
            "layout": dict(estimate.layout),
            "data_degree": estimate.data_degree,
            "memory_gbyte": estimate.memory_gbyte,
            "fits": estimate.fits,
            "step_seconds": estimate.step_seconds,
            "step_seconds_low": estimate.seconds_by_overlap["full"],
            "step_seconds_high": estimate.seconds_by_overlap["none"],
            "parts_seconds": dict(estimate.parts_seconds),
            "mfu_share": estimate.mfu_share,
            "days": estimate.days(),
            "days_low": estimate.days("full"),
            "days_high": estimate.days("none"),
            "traffic": [
                {"name": flow.label, "gpus": flow.estimate.gpus, "gbyte": flow.gbyte,
                 "limited_by": flow.estimate.limited_by,
                 "levels": [{"name": level, "bus_gbyte_s": rate} for level, rate in flow.estimate.limits]}
                for flow in estimate.flows
            ],
            "currency": self.study.prices.currency,
            "cluster_cost": self.cost and self.cost.total,
            "cost_per_million_tokens": self.cost_per_token and self.cost_per_token * 1e6,
            "net_saving": self.net_saving(baseline),
            "net_saving_low": low,
            "net_saving_high": high,
            "warnings": [*self.study.warnings, *warnings, *filter(None, [self.unpriced])],
        }  # fmt: skip


def cluster_cost(study: Study, baseline: Study) -> ClusterCost | str:
    """The cost, or why it is unknown. The price of a GPU is the whole cluster's, with the baseline's network."""
    cost, kw, base_cost = study.bill.cost, study.bill.power_kw, baseline.bill.cost
    sizing, site, gpu_price, kwh_price = study.sizing, study.site, study.prices.each(GPU), study.prices.each(KWH)
    if not (sizing.node and sizing.gpu_count and baseline.sizing.gpu_count):
        return "There is no cost a token without a node type."
    if cost is None or kw is None or base_cost is None or gpu_price is None or kwh_price is None:
        return "There is no cost a token, since a price or a wattage is unknown. Give it among the prices."
    if (server_price := gpu_price - base_cost / baseline.sizing.gpu_count) <= 0:
        return (
            f"There is no cost a token. Give {GPU.id}, the whole cluster's price per GPU, a price above its network's."
        )
    servers_kw = sizing.node_count * (sizing.node.kw or usual_size(sizing.node).kw)
    return ClusterCost(cost + server_price * sizing.gpu_count, site.energy_kwh(kw + servers_kw) * kwh_price)


def outcome_of(study: Study, baseline: Study, job: TrainingJob) -> Outcome:
    """Estimate and price the job on one design. A step time that the user measured is taken as the baseline's."""
    priced = cluster_cost(study, baseline)
    cost, unpriced = (None, priced) if isinstance(priced, str) else (priced, "")
    try:
        scale = measured_compute_scale(baseline.sizing, job) if job.measured_step_seconds else 1
        return Outcome(study, estimate_training(study.sizing, job, scale), cost, None, unpriced)
    except FabricError as error:
        return Outcome(study, None, cost, error, unpriced)


def counterpart(job: TrainingJob, baseline: Study) -> TrainingJob | None:
    """A mixture of experts beside a dense model, and the other way round; None if the baseline fits none."""
    for model in _DENSE if job.transformer.experts else _WITH_EXPERTS:
        other = TrainingJob(model=model, **{key: getattr(job, key) for key in _KEYS_OF_THE_CLUSTER})
        if outcome_of(baseline, baseline, other).estimate:
            return other
    return None


def ranked(outcomes: Sequence[Outcome], overlap: Overlap = "as the job") -> list[Outcome]:
    """Sort outcomes by cost a token, the cheapest first. Those without one keep their order, at the end."""

    def cost_per_rate(outcome: Outcome) -> float:
        rate = outcome.cluster_tokens_per_second(overlap)
        return outcome.cost.total / rate if outcome.cost and rate else float("inf")

    return sorted(outcomes, key=cost_per_rate)


def by_cost_per_token(
    studies: Sequence[Study], job: TrainingJob, progress: Callable[[float], None] = lambda _: None
) -> tuple[list[Outcome], Outcome]:
    """Rank designs that name no baseline, and take as theirs the one with the most bandwidth, which is also returned.

    Raises the baseline's refusal if the job does not run on it.
    """
    baseline = max(studies, key=lambda study: (round(study.sizing.per_node_gbyte_s, 6), -(study.bill.cost or 0)))
    if (base := outcome_of(baseline, baseline, job)).refusal:
        raise base.refusal
    return ranked(outcomes_of(studies, baseline, job, progress)), base


def other_splits(study: Study) -> list[Study]:
    """The design and the same nodes at the usual ratios of down to up ports; none in a family without that ratio."""
    design, sizing = study.design, study.sizing
    if sizing.comparable_oversubscription is None:
        return []
    free = dict.fromkeys(("up", "leaves", "spines", "cores", "tiers", "groups", "name"))
    studies = {(sizing.down_ports, sizing.up_ports): study}
    for ratio in _RATIOS:
        # Even counts, since the cages of many switches hold two ports.
        down = 2 * round(design.radix * ratio / (ratio + 1) / 2) if ratio > 1 else design.radix // 2
        with suppress(DesignError):
            other = study.varied(**free, down=down, nodes=sizing.node_count)
            studies.setdefault((down, other.sizing.up_ports), other)
    return sorted(studies.values(), key=lambda each: each.sizing.oversubscription)


def outcomes_of(
    studies: Sequence[Study], baseline: Study, job: TrainingJob, progress: Callable[[float], None] = lambda _: None
) -> list[Outcome]:
    outcomes = []
    for place, study in enumerate(studies):
        progress(place / len(studies))
        outcomes.append(outcome_of(study, baseline, job))
    return outcomes
