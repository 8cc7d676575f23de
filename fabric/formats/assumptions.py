"""What the figures of a report or a workbook rest on."""

from collections.abc import Sequence

from fabric.model.parts import KWH
from fabric.model.prices import CATALOGUE_CURRENCY
from fabric.model.units import count, money, percent
from fabric.planning.study import Study
from fabric.planning.workspace import Workspace
from fabric.views.cost.site_assumptions import site_assumptions
from fabric.views.wording import LEGEND, shown_name

_SCOPE = (
    "Of the fabric alone: switches, cables and modules, without nodes, NICs, racks or labour. "
    "Cost includes spares, and power does not."
)


def document_title(workspace: Workspace, studies: Sequence[Study]) -> str:
    """The user's own title, or else one that says what the document holds."""
    if workspace.report_title or len(studies) == 1:
        return workspace.report_title or shown_name(studies[0].design)
    designs, gpus = count(len(studies), "fabric design"), [study.sizing.gpu_count or 0 for study in studies]
    if not all(gpus):
        return f"{designs} side by side"
    least = f"{min(gpus):,} to " * (min(gpus) < max(gpus))
    return f"{designs} for {least}{count(max(gpus), 'GPU')}"


def prices_phrase(workspace: Workspace) -> str:
    prices = workspace.prices
    has_rate = prices.currency != CATALOGUE_CURRENCY and prices.per_usd
    rate = f", at {prices.per_usd:.10g} {prices.currency} to the US dollar" if has_rate else ""
    return f"Prices in {prices.currency}{rate}"


def shared_assumptions(workspace: Workspace) -> list[tuple[str, str]]:
    """List the assumptions that all designs share, each under its heading."""
    return [
        ("Figures", LEGEND),
        ("Fit for all-to-all", f"From {percent(workspace.threshold)} of an endpoint's line rate."),
        ("Cost and power", _SCOPE),
        ("Prices", f"{prices_phrase(workspace)}. Each line of a bill says where its price comes from."),
        ("Electricity", f"{money(workspace.prices.each(KWH), workspace.prices.currency)} a kWh."),
        *site_assumptions(workspace.site),
    ]
