"""What the figures of a report or a workbook rest on."""

from fabric.model.parts import KWH
from fabric.model.prices import CATALOGUE_CURRENCY
from fabric.model.site import SETTINGS
from fabric.model.units import count, money, number, percent
from fabric.planning.workspace import Workspace
from fabric.views.wording import LEGEND, shown_name

_SCOPE = (
    "Of the fabric alone: switches, cables and modules, without nodes, NICs, racks or labour. "
    "Cost includes spares, and power does not."
)


def document_title(workspace: Workspace) -> str:
    """The user's own title, or else one that says what the document holds."""
    designs = workspace.designs
    usual = f"{count(len(designs), 'fabric design')} side by side" if designs[1:] else shown_name(designs[0])
    return workspace.report_title or usual


def prices_phrase(workspace: Workspace) -> str:
    prices = workspace.prices
    has_rate = prices.currency != CATALOGUE_CURRENCY and prices.per_usd
    rate = f", at {prices.per_usd:.10g} {prices.currency} to the US dollar" if has_rate else ""
    return f"Prices in {prices.currency}{rate}"


def shared_assumptions(workspace: Workspace) -> list[tuple[str, str]]:
    """List the assumptions that all designs share, each under its heading."""
    site = [(declared, getattr(workspace.site, name)) for name, declared in SETTINGS.items()]
    return [
        ("Figures", LEGEND),
        ("Fit for all-to-all", f"From {percent(workspace.threshold)} of an endpoint's line rate."),
        ("Cost and power", _SCOPE),
        ("Prices", f"{prices_phrase(workspace)}. Each line of a bill says where its price comes from."),
        ("Electricity", f"{money(workspace.prices.each(KWH), workspace.prices.currency)} a kWh."),
        *(
            (f"Site: {declared['title']}", f"{'Auto' if value is None else number(value)}. {declared['description']}")
            for declared, value in site
        ),
    ]
