"""What the worst single failure costs each design, as lines of a comparison."""

from collections.abc import Sequence

from fabric.model.sizing import Sizing
from fabric.model.units import count
from fabric.planning.resilience import SINGLE_PARTS, Loss, SingleLosses, single_losses
from fabric.views.compare.comparison import Cell, Line, Trend
from fabric.views.traffic.loss import lost_share_text


def loss_text(loss: Loss) -> str:
    if loss.unreachable_endpoints:
        return f"{count(loss.unreachable_endpoints, 'endpoint')} cut off"
    return lost_share_text(loss.share, loss.certainty)


def loss_lines(sizings: Sequence[Sizing], baseline: Sizing) -> list[Line]:
    """Make a line of the comparison for each kind of part that some design can lose."""
    return [
        Line(
            f"Worst single {part}", [_cell(single_losses(sizing), single_losses(baseline), part) for sizing in sizings]
        )
        for part in SINGLE_PARTS
        if any(single_losses(sizing).get(part) for sizing in sizings)
    ]


def _cell(losses: SingleLosses, baseline: SingleLosses, part: str) -> Cell:
    loss, base = losses.get(part), baseline.get(part)
    if loss is None:
        return Cell("not tried" if losses.reason else "–")
    if base is None or loss_text(loss) == loss_text(base):
        return Cell(loss_text(loss))
    is_open = loss.share == base.share or min(loss, base, key=lambda either: either.share).certainty != "exact"
    trend: Trend = "differs" if is_open else "better" if loss.share < base.share else "worse"
    return Cell(loss_text(loss), trend=trend)
