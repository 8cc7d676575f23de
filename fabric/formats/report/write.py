"""The report: one HTML file that asks nothing of any server and runs no script."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from functools import partial
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from fabric import topologies
from fabric.formats.assumptions import document_title, prices_phrase, shared_assumptions
from fabric.formats.report.read import SCRIPT_ID
from fabric.formats.request import ExportRequest
from fabric.formats.saved.workspace_json import write_workspace_json
from fabric.jobs.mix_report import MixReport, report_mix
from fabric.jobs.target import Target
from fabric.model.errors import FabricError
from fabric.model.limits import MAX_PINNED
from fabric.model.units import CURRENCY_SIGNS, RateUnit, bandwidth, number, power
from fabric.planning.cluster import departures
from fabric.planning.figures import FIGURES
from fabric.planning.phases import both_policies
from fabric.planning.study import Study
from fabric.planning.workspace import Workspace
from fabric.views import wording
from fabric.views.cluster import tables as cluster_tables
from fabric.views.cluster.drawing import cluster_drawing
from fabric.views.compare.comparison import (
    Line,
    column_heading,
    comparison_parts,
    figure_label,
    figure_text,
    money_first,
)
from fabric.views.compare.mix import MIX_METHODS, VERDICT_METHOD, compare_mix, mix_lines
from fabric.views.compare.notes import note_parts
from fabric.views.cost import rollout
from fabric.views.cost.floor import heights_caveat, racks_sentence, typical_elevations, typical_racks
from fabric.views.cost.ordering import cumulative_bill, order_caveats
from fabric.views.cost.savings import savings_against
from fabric.views.cost.tables import html_table
from fabric.views.cost.wording import growth_sentences, marked_cost, marked_power
from fabric.views.design.layouts import fabric_drawings
from fabric.views.jobs.mix_text import workload_sentence
from fabric.views.nodes.assumptions import assumptions
from fabric.views.nodes.drawing import node_drawing
from fabric.views.nodes.tables import node_figures
from fabric.views.style import BLUE, GREY
from fabric.views.tables import named_sentences, plain_table, side_by_side
from fabric.views.training.verdict import has_verdict, verdict_on

# As many columns as a portrait page has room for.
_DESIGNS_A_TABLE = 4
_ELEVATIONS = 4
# A larger installation takes seconds to build, and a report may hold fifty.
_MOST_RACKED_ENDPOINTS = 250_000


def write_report(request: ExportRequest) -> str:
    workspace, unit = request.workspace, request.workspace.unit
    if len(workspace.designs) > MAX_PINNED:
        raise FabricError(f"A report holds at most {MAX_PINNED} designs. Split the file, or export a workbook.")
    studies = workspace.studies()
    baseline = studies[workspace.baseline]
    verdict = verdict_on(studies, baseline, workspace.training) if has_verdict(studies, baseline) else None
    templates = Environment(
        loader=FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return templates.get_template("report.html.j2").render(
        title=document_title(workspace, studies),
        byline=" · ".join(filter(None, (workspace.report_author, date.today().isoformat(), prices_phrase(workspace)))),
        workspace=embedded_workspace(workspace),
        sentences=named_sentences([(s.design.name, wording.sentence(s, baseline, unit)) for s in studies]),
        verdict=verdict,
        verdict_table=verdict and plain_table(verdict.rows),
        savings=_savings(studies, baseline),
        tables=_tables(studies, baseline, unit),
        mix=_mix(request, studies, baseline) if workspace.workload.compared else None,
        charts=_charts(studies, baseline, unit),
        designs=[_design(study, unit, studies) for study in studies],
        assumptions=shared_assumptions(workspace),
        money=lambda amount, decimals: _in_full(amount, workspace.prices.currency, decimals),
        number=number,
        power=power,
    )


def embedded_workspace(workspace: Workspace) -> str:
    """Wrap the workspace's JSON in a script element. With no < in it, no name can end the element."""
    text = write_workspace_json(workspace).replace("<", "\\u003c")
    return f'<script type="application/json" id="{SCRIPT_ID}">{text}</script>'


def _in_full(amount: float | None, currency: str, decimals: int) -> str:
    """Keep a price's decimals, so that a reader who multiplies it by the quantity gets the cost."""
    if amount is None:
        return "unknown"
    whole, fraction = f"{amount:,.{decimals}f}".split(".")
    fraction = fraction.rstrip("0")
    return f"{CURRENCY_SIGNS.get(currency, currency + ' ')}{whole}{f'.{fraction:0<2}' if fraction else ''}"


def _savings(studies: Sequence[Study], baseline: Study) -> dict[str, Any]:
    found, currency = savings_against(studies, baseline), baseline.prices.currency
    growths = [
        (f"Growing from {small.design.name} to {large.design.name}", " ".join(growth_sentences(growth, currency)))
        for small, large, growth in found.growths
    ]
    return {"sentences": named_sentences(found.sentences + growths), "assumptions": found.assumptions}


def _tables(studies: Sequence[Study], baseline: Study, unit: RateUnit) -> list[str]:
    has_rivals = len(studies) > 1
    headings = [column_heading(study, baseline if has_rivals else None) for study in studies]
    return _page_wide(headings, money_first(comparison_parts(studies, baseline, unit), note_parts(studies)))


def _page_wide(headings: list[str], parts: dict[str, list[Line]]) -> list[str]:
    spans = [slice(start, start + _DESIGNS_A_TABLE) for start in range(0, len(headings), _DESIGNS_A_TABLE)]
    return [
        side_by_side(
            headings[span],
            {title: [replace(line, cells=line.cells[span]) for line in lines] for title, lines in parts.items()},
        )
        for span in spans
    ]


def _mix(request: ExportRequest, studies: Sequence[Study], baseline: Study) -> dict[str, Any]:
    workload = request.workspace.workload

    def run(place: int, target: Target) -> MixReport:
        result = workload.simulated(
            target.cluster, lambda done, total: request.progress((place + done / total) / len(studies))
        )
        return report_mix(result, target.sizing)

    compared = compare_mix(studies, baseline, run)
    return {
        "jobs": workload_sentence(workload),
        "verdicts": compared.verdicts and named_sentences(compared.verdicts),
        "verdict_method": VERDICT_METHOD,
        "sentences": named_sentences(compared.sentences),
        "tables": _page_wide(
            list(compared.reports), mix_lines(list(compared.reports.values()), request.workspace.unit)
        ),
        "warnings": [str(finding) for finding in compared.common_findings if finding.level == "warning"],
        "notes": [
            *(str(finding) for finding in compared.common_findings if finding.level == "note"),
            *MIX_METHODS,
            *(f"{names}: {words}" for names, words in compared.own_findings),
        ],
    }


def _charts(studies: Sequence[Study], baseline: Study, unit: RateUnit) -> dict[str, list[dict[str, Any]]]:
    """The Compare page's bars, by title. Plotly would add megabytes of script to the file."""
    series = {
        figure_label(figure, studies, unit): [
            (study.value(figure).number, figure_text(figure, study, unit, studies)) for study in studies
        ]
        for figure in FIGURES
        if figure.is_charted
    }
    return {
        title: [
            {
                "name": study.design.name,
                "percent": round(100 * (value or 0) / (max(other or 0 for other, _ in bars) or 1), 2),
                "text": text,
                "colour": GREY if study is baseline else BLUE,
            }
            for study, (value, text) in zip(studies, bars, strict=True)
        ]
        for title, bars in series.items()
    }


def _phases(study: Study, unit: RateUnit) -> dict[str, Any] | None:
    outcomes, currency = both_policies(study) if len(study.sizings) > 1 else {}, study.prices.currency
    if not outcomes:
        return None
    billed = f"The bill follows {rollout.POLICY_TITLES[study.design.phase_policy].lower()}."
    sentence = f"{rollout.phases_sentence(outcomes, currency)} {billed}"
    return {
        "sentence": sentence,
        "table": rollout.phases_table(outcomes, currency, unit),
        "method": rollout.PHASES_METHOD,
    }


def _site(study: Study) -> dict[str, Any] | None:
    if study.sizings[-1].endpoint_count > _MOST_RACKED_ENDPOINTS or study.refusal:
        return None
    installation = study.installation if study.cluster else study.rollout.installation(study.phase)
    typical, has_halls = typical_racks(installation), installation.halls.hall_count > 1
    return {
        "racks": racks_sentence(installation, typical),
        "heights": heights_caveat(study.sizing),
        "elevations": typical_elevations(installation, typical[:_ELEVATIONS]),
        "tables": [rollout.halls_table(installation), rollout.trunks_table(installation)] if has_halls else [],
        "method": rollout.TRUNKS_METHOD,
    }


def _cluster(study: Study, unit: RateUnit) -> dict[str, Any]:
    networks, pools = cluster_tables.network_rows(study), cluster_tables.pool_rows(study, unit)
    return {
        "headline": cluster_tables.headline(study),
        "svg": cluster_drawing(study),
        "tables": [html_table(networks[0], networks[1:], 3), html_table(pools[0], pools[1:], 1)],
        "method": " ".join([cluster_tables.METHOD, *departures(study)]),
    }


def _as_compared(text: str, study: Study, unit: RateUnit, studies: Sequence[Study]) -> str:
    """Word the bisection with the prefix that it has in the comparison, where a larger one may have moved it."""
    own, largest = study.sizing.bisection_gbyte_s, max(each.sizing.bisection_gbyte_s for each in studies)
    return re.sub(rf"(?<![\d,.]){re.escape(bandwidth(own, unit))}", bandwidth(own, unit, largest), text)


def _design(study: Study, unit: RateUnit, studies: Sequence[Study]) -> dict[str, Any]:
    node, findings = study.sizing.node, study.remarks
    compared = partial(_as_compared, study=study, unit=unit, studies=studies)
    # Warnings open the design's pages already.
    of_order = [each for each in order_caveats(study) if each.level == "note" and study.bill.lines]
    return {
        "name": study.design.name,
        "headline": wording.design_headline(study, unit),
        "caveat": wording.main_pool_caveat(study),
        "notes": study.design.notes,
        "drawings": [(compared(svg), compared(caption)) for svg, caption in fabric_drawings(study.sizing, unit)],
        "node": node and {"name": node.name, "svg": node_drawing(node, unit), "figures": node_figures(node, unit)},
        "cluster": _cluster(study, unit) if study.cluster else None,
        "bill": study.bill,
        "order_caveats": list(map(str, of_order)),
        "cumulative": cumulative_bill(study),
        "has_part_cents": any(
            round(line.price_each or 0, 6) != round(line.price_each or 0, 2) for line in study.bill.lines
        ),
        "phases": _phases(study, unit),
        "site": _site(study),
        "cost": marked_cost(study.bill, exact=True),
        "power": marked_power(study.bill),
        "warnings": [str(finding) for finding in findings if finding.level == "warning"],
        "assumptions": [
            *(str(finding) for finding in findings if finding.level == "note" and finding not in of_order),
            *(f"Assumed of the node. {assumed}." for assumed in (assumptions(node) if node else ())),
        ],
        "steps": [replace(step, worked=compared(step.worked)) for step in topologies.explain(study.sizing, unit)],
    }
