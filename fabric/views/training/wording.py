"""A training job and its estimate in words, for the command, the pages and the report."""

from collections.abc import Iterable, Sequence

from fabric.jobs.training.estimate import TrainingEstimate
from fabric.jobs.training.job import JOB_KEYS, TrainingJob
from fabric.jobs.training.step import Part
from fabric.model.units import RateUnit, bandwidth, count, money, number, percent, ratio, three_digits
from fabric.planning.training import Outcome
from fabric.views.collectives.wording import seconds_text, size_text
from fabric.views.wording import capitalised

PART_TITLES: dict[Part, str] = {
    "compute": "Compute",
    "tensor": "Tensor traffic",
    "context": "Context traffic",
    "expert": "Expert traffic",
    "pipeline": "Pipeline sends",
    "bubble": "Pipeline bubble",
    "data": "Data traffic",
    "optimizer": "Optimizer",
}
STEP_METHOD = (
    "Estimated, with the quickest layout that fits each design, and without failures or checkpoints. On measured runs "
    "that it was not fitted to, the step is typically within 6% for dense models and 12% for mixtures of experts. "
    "No public run isolates a thinner network, so its effect is a prediction: ranges run from full overlap of "
    "traffic with compute to none."
)
_SHARDINGS = {"none": "no sharding", "optimizer": "a sharded optimizer", "full": "full sharding"}
_RECOMPUTES = {"none": "no recompute", "selective": "attention recomputed", "full": "full recompute"}


def _scale_of(amount: float) -> tuple[float, str]:
    return next((step for step in ((1e12, "T"), (1e9, "B"), (1e6, "M")) if amount >= step[0]), (1, ""))


def large_count(amount: float) -> str:
    """`15T`, `70.6B`."""
    scale, letter = _scale_of(amount)
    return number(three_digits(amount / scale) if letter else round(amount)) + letter


def time_unit(days: float) -> tuple[str, float]:
    """The unit that suits a run, and how many of it make a day."""
    return ("days", 1) if days >= 2 else ("hours", 24) if days >= 0.1 else ("minutes", 1440)


def rounded(amount: float) -> str:
    return number(round(amount, 1) if abs(amount) < 9.95 else round(amount))


def span_text(amounts: Iterable[float]) -> str:
    """`3 to 5`, or one figure where the ends round alike."""
    ordered = sorted(amounts)
    return " to ".join(dict.fromkeys((rounded(ordered[0]), rounded(ordered[-1]))))


def duration_text(estimate: TrainingEstimate, *, as_range: bool = False) -> str:
    unit, per_day = time_unit(estimate.days())
    days = [estimate.days("full"), estimate.days("none")] if as_range else [estimate.days()]
    return f"{span_text(each * per_day for each in days)} {unit}"


def job_text(job: TrainingJob) -> str:
    """`Llama 3.1 70B, a dense model of 70.6B parameters, on 15T tokens in BF16, packed on all GPUs`."""
    model = job.transformer
    size = f"of {large_count(model.parameter_count)} parameters"
    kind = f"a mixture of experts {size}" if model.experts else f"a dense model {size}"
    place = f"{'scattered' if job.scattered else 'packed'} on {count(job.gpus, 'GPU') if job.gpus else 'all GPUs'}"
    named = ("model", "tokens", "precision", "scattered", "gpus")
    others = [
        f"{key} {key_text(job, key) or 'none'}"
        for key in JOB_KEYS
        if key not in named and getattr(job, key) != JOB_KEYS[key].default
    ]
    fixed = f", with {'; '.join(others)}" if others else ""
    return f"{model.name}, {kind}, on {large_count(job.tokens)} tokens in {job.precision.upper()}, {place}{fixed}"


def key_text(job: TrainingJob, key: str) -> str:
    """A key's value as a user would type it; empty on auto."""
    value = getattr(job, key)
    if key == "tokens":
        scale, letter = _scale_of(value)
        return f"{value / scale:.10g}{letter}"
    return ", ".join(value) if isinstance(value, tuple) else "" if value is None else str(value).lower()


def degrees_text(estimate: TrainingEstimate) -> str:
    layout = {**estimate.layout, "data": estimate.data_degree}
    degrees = " × ".join(
        f"{key} {layout[key]:,}" for key in ("tensor", "context", "pipeline", "data") if layout[key] != 1
    )
    experts = f", experts over {layout['expert']}" if estimate.setting.model.experts else ""
    return (degrees or "one GPU") + experts


def layout_sentence(estimate: TrainingEstimate) -> str:
    layout, setting = estimate.layout, estimate.setting
    extras = [
        f"{layout[key]} {words}"
        for key, words in (("expert_tensor", "GPUs to an expert"), ("virtual_stages", "virtual stages"))
        if layout[key] != 1
    ]
    parts = [
        degrees_text(estimate),
        *extras,
        f"micro-batches of {layout['micro_batch']}",
        _SHARDINGS[str(layout["sharding"])],
    ]
    return (
        f"Layout: {', '.join(parts)} and {_RECOMPUTES[str(layout['recompute'])]}. "
        f"A step is {count(setting.global_batch, 'sequence')} of {setting.sequence:,} tokens."
    )


def memory_text(estimate: TrainingEstimate) -> str:
    return f"{estimate.memory_gbyte:,.0f} of {number(estimate.setting.gpu.memory_gbyte)} GB"


def cost_per_token_text(outcome: Outcome) -> str:
    """Word the cost of a billion tokens. It has cents, since designs differ by a percent or less."""
    if outcome.cost_per_token is None:
        return "unknown"
    amount = round(outcome.cost_per_token * 1e9, 2)
    return money(int(amount), outcome.study.prices.currency, exact=True) + f"{amount:.2f}"[-3:]


def split_text(outcome: Outcome) -> str:
    """`48:16 (3:1)`."""
    return f"{outcome.study.sizing.down_up} ({ratio(outcome.study.sizing.speed_ratio)})"


def traffic_rows(estimate: TrainingEstimate, unit: RateUnit) -> list[list[str]]:
    """A row for each kind of traffic, with the bus bandwidth that each level it crosses would allow."""
    crossed = [[limit.level for limit in flow.estimate.limits] for flow in estimate.flows]
    inside = [level for levels in crossed for level in levels[: levels.index("NICs") if "NICs" in levels else None]]
    levels = list(
        dict.fromkeys([*inside, *(level for each in sorted(crossed, key=len, reverse=True) for level in each)])
    )
    rows = [["Traffic", "GPUs in a group", "Sent a step, per GPU", *map(capitalised, levels)]]
    for flow in estimate.flows:
        rates = {
            level: (bandwidth(three_digits(gbyte_s), unit) if gbyte_s else "unknown")
            + " ◄" * (level == flow.estimate.limited_by)
            for level, gbyte_s in flow.estimate.limits
        }
        sent = size_text(three_digits(flow.gbyte))
        rows.append([flow.label, f"{flow.estimate.gpus:,}", sent, *(rates.get(level, "–") for level in levels)])
    return rows


def outcome_rows(outcomes: Sequence[Outcome]) -> list[list[str]]:
    """A column for each design that the job runs on."""

    def column(outcome: Outcome, estimate: TrainingEstimate) -> dict[str, str]:
        return {
            "": outcome.study.design.name,
            "GPUs": f"{estimate.setting.gpus:,} × {estimate.setting.gpu.title}",
            "Time to train": duration_text(estimate),
            "From full overlap to none": duration_text(estimate, as_range=True),
            "Cost of a billion tokens": cost_per_token_text(outcome),
            "Step": seconds_text(estimate.step_seconds),
            **{f"  {PART_TITLES[part]}": seconds_text(s) if s else "–" for part, s in estimate.parts_seconds.items()},
            "MFU": percent(estimate.mfu_share),
            "Memory of a GPU": memory_text(estimate),
            "Global batch": f"{estimate.setting.global_batch:,}",
            "Data": f"{estimate.data_degree:,}",
            **{str(JOB_KEYS[key].title): str(value) for key, value in estimate.layout.items()},
        }

    columns = [column(outcome, outcome.estimate) for outcome in outcomes if outcome.estimate]
    return [[label, *(each[label] for each in columns)] for label in columns[0]]


def ranking_cells(outcome: Outcome) -> dict[str, str]:
    """The columns that a list of designs gains when it is ranked by cost a token."""
    duration = duration_text(outcome.estimate, as_range=True) if outcome.estimate else "does not run"
    return {
        "Design": outcome.study.design.name,
        "A billion tokens": cost_per_token_text(outcome),
        "Time to train": duration,
    }


def ranking_sentence(job: TrainingJob, baseline: Outcome) -> str:
    return (
        f"Ranked by the cost a token of GPUs, network and electricity, training {job_text(job)}. The price per GPU is "
        f"taken to include the network of {baseline.study.design.name}. Times run from full overlap to none."
    )
