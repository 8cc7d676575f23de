"""One figure of several designs, as bars."""

from collections.abc import Sequence

from fabric.model.units import RateUnit
from fabric.planning.figures import Figure
from fabric.planning.study import Study
from fabric.views.compare.comparison import figure_text
from fabric.views.style import BLUE, GREY, Chart, chart, hidden_axis, labelled_bars, literal, rows_axis

_BAR_PX = 44


def comparison_bars(figure: Figure, studies: Sequence[Study], baseline: Study, unit: RateUnit) -> Chart:
    values = [study.value(figure).number or 0 for study in studies]
    texts = [figure_text(figure, study, unit, studies) for study in studies]
    bars = labelled_bars(values, texts, [GREY if study is baseline else BLUE for study in studies])
    return chart(
        [bars],
        height=_BAR_PX * len(studies) + 20,
        margin={"l": 8, "r": 120, "t": 8, "b": 8},
        xaxis=hidden_axis(0, max(values) or 1),
        yaxis=rows_axis([literal(study.design.name) for study in studies]),
    )
