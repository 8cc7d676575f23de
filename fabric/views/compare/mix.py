"""One job mix on several designs, side by side."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from fabric.jobs.collectives import Collective
from fabric.jobs.mix_report import MixReport, Spread
from fabric.jobs.placed_traffic import SHOWN
from fabric.jobs.target import design_target
from fabric.model.errors import FabricError
from fabric.model.findings import Finding
from fabric.model.units import RateUnit, count, two_digit_percent
from fabric.planning.mixes import RunMix, run_on_each, waiting_limits
from fabric.planning.study import Study
from fabric.views.collectives.wording import collective_title
from fabric.views.compare.comparison import Cell, Line
from fabric.views.jobs import mix_text

VERDICT_METHOD = (
    "Time is that on the baseline, of jobs that use the fabric, and only what is not hidden behind computing. "
    "All jobs are taken to communicate at once, which is the worst case."
)
MIX_METHODS = (
    "Every design gets the same jobs in the same order, paced to the same share of its own GPUs.",
    mix_text.SPREAD_METHOD,
    mix_text.SHARING_MODEL,
)


@dataclass(frozen=True)
class MixComparison:
    """One job mix's reports and sentences, by the name of each design. A design that was not run has no report."""

    reports: dict[str, MixReport]
    sentences: list[tuple[str, str]]
    common_findings: list[Finding]
    own_findings: list[tuple[str, str]]
    verdicts: list[tuple[str, str]]


def mix_verdict(limits: dict[Collective, float]) -> str:
    parts = [
        f"{two_digit_percent(share)} of their time waiting for {collective_title(name).lower()}"
        for name, share in reversed(limits.items())
        if share < 1
    ]
    if not parts:
        return "With this job mix it pays, however much the jobs communicate."
    return f"With this job mix it pays while jobs spend under about {', or '.join(parts)}."


def compare_mix(studies: Sequence[Study], baseline: Study, run: RunMix) -> MixComparison:
    reports, sentences, found = {}, [], dict[str, tuple[Finding, list[str]]]()
    for study, report in zip(studies, run_on_each(studies, run), strict=True):
        name = study.design.name
        if isinstance(report, FabricError):
            sentences.append((name, f"Not run. {report}"))
            continue
        reports[name] = report
        unfit = f" {count(report.rejected_count, 'job')} would not fit, so the workload differs."
        sentences.append((name, f"{mix_text.mix_headline(report)}.{unfit * bool(report.rejected_count)}"))
        for finding in (*report.findings, *design_target(study.design.topology).findings):
            found.setdefault(str(finding), (finding, []))[1].append(name)
    common = [finding for finding, names in found.values() if len(names) == len(reports)]
    own = [(", ".join(names), words) for words, (_, names) in found.items() if len(names) < len(reports)]
    verdicts = [
        (study.design.name, mix_verdict(limits))
        for study in studies
        if (ours := reports.get(study.design.name))
        and (base := reports.get(baseline.design.name))
        and (limits := waiting_limits(study, ours, baseline, base))
    ]
    return MixComparison(reports, sentences, common, own, verdicts)


def _kept(name: Collective, share: Callable[[Spread], float], report: MixReport) -> str:
    return mix_text.kept_text(share(report.spreads[name])) if report.spreads else "–"


def mix_lines(reports: Sequence[MixReport], unit: RateUnit) -> dict[str, list[Line]]:
    """The parts of a table with a column for each report."""

    def line(label: str, words: Callable[[MixReport], str]) -> Line:
        return Line(label, [Cell(words(report)) for report in reports])

    parts = {
        f"{collective_title(name)} while sharing links": [
            line(f"{collective_title(name)} kept, mean", partial(_kept, name, lambda spread: spread.mean_kept)),
            line(f"{collective_title(name)} kept, slowest tenth", partial(_kept, name, lambda spread: spread.low_kept)),
            line(f"{collective_title(name)}, median", partial(mix_text.median_text, name=name, unit=unit)),
            line(f"{collective_title(name)}, slowest tenth", partial(mix_text.slow_text, name=name, unit=unit)),
        ]
        for name in reversed(SHOWN)
    }
    parts["Placement"] = [
        line("Multi-node jobs under one leaf", mix_text.one_leaf_text),
        line("All jobs under one leaf", lambda report: mix_text.kept_text(report.one_leaf_share)),
        line("GPUs", lambda report: f"{report.gpu_count:,}"),
        line("Utilisation", lambda report: mix_text.kept_text(report.utilisation)),
        line("Stranded GPUs", mix_text.stranded_text),
    ]
    return parts
