"""The verdict: what each design gains or loses against the baseline, once its training speed is counted."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from fabric.jobs.training.job import TrainingJob
from fabric.jobs.training.step import OVERLAP_CASES
from fabric.model.parts import GPU
from fabric.model.units import count, money, number, two_digit_percent
from fabric.planning.cluster import cluster_warnings
from fabric.planning.like_for_like import like_for_like
from fabric.planning.search.proposals import Proposal
from fabric.planning.study import Study
from fabric.planning.training import Outcome, counterpart, outcome_of, ranked
from fabric.views.cost.catches import catches_of
from fabric.views.cost.savings import scope_sentences
from fabric.views.cost.wording import marked_cost
from fabric.views.training.wording import STEP_METHOD, duration_text, job_text, rounded, span_text, time_unit

_NOTHING = 0.5


class _JobVerdict(NamedTuple):
    """One job on all designs. `cells` has each design's time and net saving in words."""

    title: str
    outcomes: list[Outcome]
    baseline: Outcome
    cells: list[tuple[str, str]]


class Verdict(NamedTuple):
    """The verdict on several designs. If none can be set against the baseline, only `remarks` say why."""

    headline: str
    job: str
    remarks: list[str]
    rows: list[list[str]]
    """The jobs side by side in words, with a row for each design."""
    figures: list[dict[str, Any]]
    """The figures of each job on each design, as `train --json` gives them."""
    methods: list[str]
    winner: str
    """The name of the design with the least cost a token, which may be the baseline."""


def has_verdict(studies: Sequence[Study], baseline: Study) -> bool:
    return bool(baseline.sizing.node) and any(study.sizing.node for study in studies if study is not baseline)


def verdict_on(
    studies: Sequence[Study], baseline: Study, job: TrainingJob, progress: Callable[[float], None] = lambda _: None
) -> Verdict:
    """Judge the designs on the job and on one of the other kind. The rival with the least cost a token leads."""
    studies = [study for study in studies if study.sizing.node]
    scope = like_for_like(studies)
    studies, baseline = scope.studies, scope.studies[studies.index(baseline)]
    jobs = []
    for turn, each in enumerate(filter(None, [job, counterpart(job, baseline)])):
        outcomes = []
        for place, study in enumerate(studies):
            progress((turn + place / len(studies)) / 2)
            outcomes.append(outcome_of(study, baseline, each))
        base = outcomes[studies.index(baseline)]
        kind = "mixture of experts" if each.transformer.experts else "dense"
        cells = [_cells(outcome, base) for outcome in outcomes]
        jobs.append(_JobVerdict(f"{each.transformer.name} ({kind})", outcomes, base, cells))
    outcomes, base = jobs[0].outcomes, jobs[0].baseline
    ranking = ranked(outcomes)
    rivals = [outcome for outcome in ranking if outcome is not base and outcome.estimate and base.estimate]
    terms = [f"Against {baseline.design.name}, training {job_text(job)}.", scope_sentences(scope)]
    remarks, headline, winner = [], "", ""
    if rivals:
        best = rivals[0]
        headline = verdict_sentence(best, base)
        winner = ranking[0].study.design.name if best.cost and base.cost else ""
        terms.append(_electricity(best, base))
        scattered = _if_scattered(best.study, jobs)
        # Between designs of two sizes or GPUs, a doubt is not about their uplinks.
        unlike = _unlike(best, base)
        remarks += [
            unlike or doubt(best, base),
            _disagreement(best.study, jobs),
            scattered and f"Placement matters: {scattered}",
        ]
        remarks += [_catch(best.study, baseline), _thinner_runner_up(rivals[1:], jobs)]
    remarks += [f"{each.study.design.name}: {each.refusal}" for each in outcomes if each.refusal]
    remarks += [f"{study.design.name}: {warning}" for study in studies for warning in cluster_warnings(study)]
    remarks += [each.unpriced for each in outcomes]
    remarks += [
        str(finding)
        for each in outcomes
        if each.estimate
        for finding in each.estimate.findings
        if finding.level == "warning"
    ]
    return Verdict(
        headline,
        " ".join(filter(None, terms)),
        list(dict.fromkeys(filter(None, remarks))),
        _rows(jobs),
        [each.as_dict(run.baseline) for run in jobs for each in run.outcomes if each.estimate],
        [STEP_METHOD, cost_method(baseline)],
        winner,
    )


def verdict_sentence(outcome: Outcome, baseline: Outcome) -> str:
    """`2:1 saves $1.5M and trains Llama 3.1 70B up to 3 days slower: between $1.5M gained and $2.1M lost`."""
    name, currency = outcome.study.design.name, outcome.study.prices.currency
    if not (outcome.estimate and baseline.estimate):
        return f"{name}: {outcome.refusal or baseline.refusal}"
    pace = _pace(outcome, baseline, follows_name=True)
    trains = f"trains {outcome.estimate.setting.model.name} {pace}"
    if not (outcome.cost and baseline.cost):
        return f"{name} {trains}"
    saving = baseline.cost.total - outcome.cost.total
    amount = money(round(abs(saving)), currency)
    price = "costs the same" if abs(saving) < _NOTHING else f"saves {amount}" if saving > 0 else f"costs {amount} more"
    gpus = outcome.study.sizing.gpu_count or 0
    size = f", with {count(gpus, 'GPU')}," if gpus != baseline.study.sizing.gpu_count else ""
    net = net_text(outcome, baseline)
    is_repeat = net == f"{amount} {'gained' if saving > 0 else 'lost'}"
    return f"{name}{size} {price} and {trains}" + f": {net}" * (not is_repeat)


def _catch(study: Study, baseline: Study) -> str:
    """Name what the design risks and the baseline does not. Its lower bandwidth is already in the days."""
    catches, shared = (catches_of(each, Proposal(each.design)) for each in (study, baseline))
    told = {each.words for each in shared}
    sentences = [each.sentence for each in catches if not each.is_in_figures and each.words not in told]
    return f"The catch: {' '.join(sentences[:2])}" if sentences else ""


def _electricity(outcome: Outcome, baseline: Outcome) -> str:
    """Reconcile the headline with the break-even, which counts the purchase only."""
    if not (outcome.cost and baseline.cost):
        return ""
    purchase = round(abs(baseline.cost.purchase - outcome.cost.purchase))
    years, amount = number(baseline.study.site.years), money(purchase, baseline.study.prices.currency)
    return f"Money includes {years} years of electricity; the purchase alone differs by {amount}."


def _pace(outcome: Outcome, baseline: Outcome, *, follows_name: bool = False) -> str:
    """Say how much faster or slower the design trains than the baseline, from full overlap to none."""
    if not (outcome.estimate and baseline.estimate):
        return ""
    unit, per_day = time_unit(baseline.estimate.days())
    extras = [(outcome.estimate.days(case) - baseline.estimate.days(case)) * per_day for case in OVERLAP_CASES]
    extras = [extra if abs(extra) >= 0.05 else 0 for extra in extras]
    if not any(extras):
        return "as fast"
    if min(extras) < 0 < max(extras):
        return f"from {rounded(-min(extras))} {unit} faster to {rounded(max(extras))} slower"
    span = span_text(map(abs, extras))
    if follows_name and 0 in extras:
        # After a name such as "Llama 3.1 70B", a 0 would read as part of it.
        span = f"up to {rounded(max(map(abs, extras)))}"
    return f"{span} {unit[:-1] if span in ('1', 'up to 1') else unit} {'slower' if max(extras) > 0 else 'faster'}"


def net_text(outcome: Outcome, baseline: Outcome) -> str:
    if (ends := outcome.net_saving_range(baseline)) is None:
        return "unknown"
    low, high = (round(end) for end in ends)
    least, most = (money(amount, outcome.study.prices.currency) for amount in sorted((abs(low), abs(high))))
    if low < 0 < high:
        gained, lost = (money(amount, outcome.study.prices.currency) for amount in (high, -low))
        return f"between {gained} gained and {lost} lost"
    if low == high == 0:
        return "nothing gained or lost"
    return f"{' to '.join(dict.fromkeys((least, most)))} {'gained' if high > 0 else 'lost'}"


def doubt(outcome: Outcome, baseline: Outcome) -> str:
    """If the design may either gain or lose, say what that turns on and which measurement would settle it."""
    ends, saving = outcome.net_saving_range(baseline), outcome.net_saving(baseline)
    if not (ends and outcome.cost and baseline.cost and saving is not None and round(ends[0]) < 0 < round(ends[1])):
        return ""
    ours, theirs = outcome.study, baseline.study
    change = (outcome.cost.total / (ours.sizing.gpu_count or 1)) / (
        baseline.cost.total / (theirs.sizing.gpu_count or 1)
    ) - 1
    margin = two_digit_percent(abs(change))
    needed = f"is at least {margin} faster" if change > 0 else f"is at most {margin} slower"
    return (
        "It can go either way, depending on how much traffic your software hides behind compute. "
        f"{_likely_text(outcome, baseline)} "
        f"With electricity, {ours.design.name} pays if each GPU {needed} on it. To settle it, time a step of your "
        "job on a cluster with and without the uplinks that the thinner design lacks."
    )


def _disagreement(study: Study, jobs: Sequence[_JobVerdict]) -> str:
    rivals = [next(outcome for outcome in job.outcomes if outcome.study is study) for job in jobs]
    savings = [rival.net_saving(job.baseline) or 0 for rival, job in zip(rivals, jobs, strict=True)]
    if not min(savings) < -_NOTHING < _NOTHING < max(savings):
        return ""
    return f"The two kinds of model disagree. For {jobs[1].title} it is {net_text(rivals[1], jobs[1].baseline)}."


def _if_scattered(study: Study, jobs: Sequence[_JobVerdict]) -> str:
    """Name the jobs whose gain rests on packing, which keeps most traffic off the uplinks."""

    def gains(outcome: Outcome, baseline: Outcome) -> tuple[bool, bool]:
        """Whether it gains however traffic overlaps, and whether it does as the job overlaps."""
        least, _ = outcome.net_saving_range(baseline) or (0, 0)
        return least > _NOTHING, (outcome.net_saving(baseline) or 0) > _NOTHING

    turns = []
    for run in jobs:
        rival, base = next(each for each in run.outcomes if each.study is study), run.baseline
        if not rival.estimate or rival.estimate.setting.job.scattered or not any(gains(rival, base)):
            continue
        job = rival.estimate.setting.job.changed(scattered=True)
        spread, spread_base = (outcome_of(each, base.study, job) for each in (study, base.study))
        if spread.estimate and spread_base.estimate and gains(spread, spread_base) < gains(rival, base):
            turns.append(f"{job.transformer.name} gives {net_text(spread, spread_base)}")
    if not turns:
        return ""
    return f"with jobs scattered instead of packed, {'; '.join(turns)}."


def _thinner_runner_up(others: Sequence[Outcome], jobs: Sequence[_JobVerdict]) -> str:
    """Say what the row of the best thinner design rests on, since a meeting asks about it even where it lost."""
    base = jobs[0].baseline
    thinner = next((each for each in others if each.study.sizing.efficiency < base.study.sizing.efficiency), None)
    if thinner is None:
        return ""
    name, sentences = thinner.study.design.name, []
    if doubt(thinner, base):
        sentences.append(f"{name} can go either way for {jobs[0].title}. {_likely_text(thinner, base)}")
    if scattered := _if_scattered(thinner.study, jobs):
        sentences.append(f"Placement matters for {name}: {scattered}")
    return " ".join(sentences)


def _likely_text(outcome: Outcome, baseline: Outcome) -> str:
    saving = outcome.net_saving(baseline) or 0
    amount = money(round(abs(saving)), outcome.study.prices.currency)
    return f"The best guess is {amount} {'gained' if saving > 0 else 'lost'}."


def _unlike(outcome: Outcome, baseline: Outcome) -> str:
    if not (outcome.estimate and baseline.estimate):
        return ""
    ours, theirs = outcome.estimate.setting, baseline.estimate.setting
    if ours.gpu != theirs.gpu:
        return (
            f"The {ours.gpu.title} and the {theirs.gpu.title} are taken at one price per GPU, which flatters the "
            "faster. Trust the days here, and not the money."
        )
    if ours.gpus != theirs.gpus:
        return (
            "The designs differ in size, so their batches and layouts differ too, and that is part of the result. "
            "To compare the networks alone, give both designs the same number of nodes."
        )
    return ""


def _cells(outcome: Outcome, baseline: Outcome) -> tuple[str, str]:
    if outcome.estimate is None:
        return "does not run", "–"
    if outcome is baseline or baseline.estimate is None:
        return duration_text(outcome.estimate, as_range=True), "baseline" if outcome is baseline else "–"
    return _pace(outcome, baseline), net_text(outcome, baseline)


def _rows(jobs: Sequence[_JobVerdict]) -> list[list[str]]:
    rows = (
        [each.study.design.name, marked_cost(each.study.bill), *(" · ".join(job.cells[place]) for job in jobs)]
        for place, each in enumerate(jobs[0].outcomes)
    )
    is_whole = any(each.study.cluster for each in jobs[0].outcomes)
    return [["Design", "Cost of all networks" if is_whole else "Fabric cost", *(job.title for job in jobs)], *rows]


def cost_method(baseline: Study) -> str:
    price, years = money(baseline.prices.each(GPU), baseline.prices.currency, exact=True), number(baseline.site.years)
    return (
        f"Money covers GPUs, network and {years} years of electricity, at {baseline.bill.priced_at} and {price} a GPU "
        "for the whole cluster with the baseline's network. Gained or lost is the difference in cost a token, times "
        f"the tokens that the baseline trains in those {years} years."
    )
