"""Tables about nodes and jobs, as HTML with every text escaped."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from html import escape

from fabric.jobs.collectives import COLLECTIVES, Collective, Estimate
from fabric.jobs.parallel_layout import Layout
from fabric.model.node import NodeTopology
from fabric.model.node_record import write_numbers
from fabric.model.numbers import ceil_div
from fabric.model.units import BITS_PER_BYTE, RateUnit, bandwidth, count, in_unit, number
from fabric.nodes.bandwidth import bandwidth_matrix, fast_gbyte_s, islands, pair_links, topology_score
from fabric.nodes.nics import nearest_nics
from fabric.nodes.tensor_parallel import TensorParallel, max_tensor_parallel, tensor_parallel_degrees
from fabric.views.collectives.wording import bus_text, collective_title, rung_rate, time_text
from fabric.views.drawing import Drawing
from fabric.views.glossary import explained
from fabric.views.nodes.drawing import LINK_COLOURS
from fabric.views.nodes.picks import LEVEL_WORDS
from fabric.views.style import GREY
from fabric.views.tables import heading_row, labelled_row, sheet
from fabric.views.wording import MARKS

_MOST_GROUPS, _MOST_LABELLED = 8, 16
_CELL_PX, _ROW_PX, _LEAST_CELLS = 48, 36, 9


def _sheet(headings: Sequence[str], rows: Iterable[Sequence[str]], html: Callable[[str], str] = explained) -> str:
    """Write an HTML table. A line break in a cell starts its small print, and `html` writes a heading."""

    def cell(text: str) -> str:
        main, _, small = text.partition("\n")
        return f"<td>{escape(main)}{f'<br><small>{escape(small)}</small>' if small else ''}</td>"

    body = (labelled_row(explained(label), map(cell, cells)) for label, *cells in rows)
    return sheet(heading_row(headings, html), body, "gpus")


def node_figures(node: NodeTopology, unit: RateUnit) -> dict[str, tuple[str, str]]:
    """Each figure's value and a remark, by its label."""
    score, degree = topology_score(node), max_tensor_parallel(node)
    inner = min(fast_gbyte_s(node, gpu) for gpu in max(islands(node), key=len))
    sizes = [node.domain_gpus] if node.domain_gpus else sorted(map(len, islands(node)), reverse=True)
    each = f"of {count(sizes[0], 'GPU')}" if sizes[0] == sizes[-1] else f"of {sizes[-1]} to {sizes[0]} GPUs"
    outer = node.nic_total_gbit_s and node.nic_total_gbit_s / BITS_PER_BYTE / node.gpu_count
    nics = count(len(node.fabric_nics), "NIC") + (f", {number(node.nic_gbit_s)} Gbit/s" if node.nic_gbit_s else "")
    return {
        "GPUs": (str(node.gpu_count), node.gpu_model.upper() if node.gpu_model else "model unknown"),
        "Fast links per GPU": (bandwidth(inner, unit) if inner else "none" if degree else "unknown", "one way"),
        "NICs per GPU": (bandwidth(outer, unit) if outer else "unknown", nics),
        "Topology score": ("unknown" if score is None else number(round(score, 2)), "fast pairs ÷ all pairs"),
        "Islands": (str(len(sizes)), each) if degree else ("unknown", "no links listed"),
        "Tensor parallelism": (f"up to {degree}" if degree else "unknown", "in one island"),
    }


def node_answer(figures: Mapping[str, tuple[str, str]]) -> str:
    """Sum up the result of `node_figures` for a headline, without what is unknown."""
    total, inner, outer = (figures[label][0] for label in ("GPUs", "Fast links per GPU", "NICs per GPU"))
    rates = [
        f"{rate} {where}" for rate, where in ((inner, "inside"), (outer, "out")) if rate not in ("none", "unknown")
    ]
    return count(int(total), "GPU") + f", each {' and '.join(rates)}" * bool(rates)


def nodes_side_by_side(nodes: Sequence[NodeTopology], unit: RateUnit) -> str:
    columns = [node_figures(node, unit) for node in nodes]
    rows = [[label, *("{} ({})".format(*column[label]) for column in columns)] for label in columns[0]]
    return _sheet(["", *(node.name for node in nodes)], rows, escape)


def tensor_table(node: NodeTopology) -> str:
    def row(option: TensorParallel) -> list[str]:
        if not option.supported:
            return [str(option.degree), "unknown" if option.supported is None else "no", "–"]
        sets = " | ".join(write_numbers(group.gpus) for group in option.groups[:_MOST_GROUPS])
        where = f"on {option.nodes} nodes" if option.nodes > 1 else sets + " …" * (len(option.groups) > _MOST_GROUPS)
        return [str(option.degree), f"yes, as a {option.shape}{'' if option.exact else ' or better'}", where]

    return _sheet(["Tensor degree", "Works", "GPUs"], map(row, tensor_parallel_degrees(node)))


def nic_table(node: NodeTopology) -> str:
    """List each GPU's nearest NIC, with one row for each kind of path."""
    rows: dict[str, list[tuple[int, int]]] = {}
    for path in nearest_nics(node):
        if path.nic is not None:
            words = LEVEL_WORDS[path.level] if path.level else "an unknown path"
            rows.setdefault("⚠ " * bool(path.crosses_socket) + words, []).append((path.gpu, path.nic))
    return _sheet(
        ["Through", "GPU → nearest NIC"],
        (
            [words, ", ".join(f"{gpu}\u00a0→\u00a0{node.nic_label(nic)}" for gpu, nic in pairs)]
            for words, pairs in rows.items()
        ),
    )


def collectives_table(
    columns: Mapping[str, Mapping[Collective, Estimate]], unit: RateUnit, message_gbyte: float
) -> str:
    def cell(estimate: Estimate) -> str:
        return f"{bus_text(estimate, unit)} · {time_text(estimate, message_gbyte)}\nlimited by {estimate.limited_by}"

    rows = ([collective_title(name), *(cell(column[name]) for column in columns.values())] for name in COLLECTIVES)
    return _sheet(["Bus bandwidth", *map(str.capitalize, columns)], rows)


def layout_table(layout: Layout, unit: RateUnit) -> str:
    rows = (
        [each.name.capitalize(), f"{each.degree:,}"]
        + (
            [each.rung.network, each.rung.label[0].lower() + each.rung.label[1:], rung_rate(each.rung, unit)]
            if each.rung
            else ["nothing", "–", "–"]
        )
        for each in layout.dimensions
    )
    return _sheet(["Parallelism", "Degree", "Crosses", "At its farthest", "Per GPU"], rows)


def matrix_drawing(node: NodeTopology, unit: RateUnit) -> str:
    """Draw the bandwidth of every pair, darker where faster. Past 16 GPUs the cells are too small for numbers."""
    matrix, links, gpus = bandwidth_matrix(node), pair_links(node), node.gpu_count
    fastest = max(value or 0 for row in matrix for value in row)
    cells = min(max(gpus + 1, _LEAST_CELLS), _MOST_LABELLED + 1)
    reach = max(gpus + 1, _LEAST_CELLS) - 1.5
    drawing = Drawing((-1.5, reach), (-reach, 1.5), cells * _CELL_PX, cells * _ROW_PX)
    drawing.label((-1, 1), bold="GPU")
    for a, row in enumerate(matrix):
        if a % ceil_div(gpus, _MOST_LABELLED) == 0:
            drawing.label((a, 1), bold=str(a))
            drawing.label((-1, -a), bold=str(a))
        for b, gbyte_s in enumerate(row):
            if a == b:
                continue
            link = links.get((min(a, b), max(a, b)))
            opacity = round(24 + 112 * (gbyte_s / fastest if gbyte_s and link else 0))
            drawing.box((b, -a), 0.94, 0.92, f"{LINK_COLOURS[link.kind] if link else GREY}{opacity:02x}")
            if gpus <= _MOST_LABELLED:
                rate = number(float(f"{in_unit(gbyte_s or 0, unit):.3g}"))
                drawing.label((b, -a), MARKS["exact" if link else "at most"].strip() + rate if gbyte_s else "?")
    return drawing.svg(f"Bandwidth between the GPUs of {node.name}, in {unit}")
