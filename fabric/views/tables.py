"""Tables and sentences as HTML, with every text escaped. Streamlit's own tables read Markdown or are too small."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from html import escape

from fabric.model.findings import Step
from fabric.views.compare.comparison import Cell, Line
from fabric.views.glossary import explained

# In words as well as colour.
_TREND_WORDS = {"better": "better", "worse": "worse"}


def sheet(head: str, rows: Iterable[str], style: str = "", *, scrolls: bool = True) -> str:
    """Make a table of a row of headings, which may be empty, and other rows. All are HTML already."""
    classes = f"sheet {style}".strip()
    table = f'<table class="{classes}">{head and f"<thead>{head}</thead>"}<tbody>{"".join(rows)}</tbody></table>'
    return f'<div class="scrolls">{table}</div>' if scrolls else table


def heading_row(headings: Iterable[str], html: Callable[[str], str] = escape, corner: str = "") -> str:
    """Write a row of column headings, each through `html`. `corner` is a cell that goes before them."""
    cells = "".join(f'<th scope="col">{html(heading)}</th>' for heading in headings)
    return cells and f"<tr>{corner}{cells}</tr>"


def text_row(cells: Iterable[str]) -> str:
    return f"<tr>{''.join(f'<td>{escape(cell)}</td>' for cell in cells)}</tr>"


def labelled_row(label_html: str, cells_html: Iterable[str]) -> str:
    return f'<tr><th scope="row">{label_html}</th>{"".join(cells_html)}</tr>'


def side_by_side(headings: Sequence[str], parts: Mapping[str, Sequence[Line]]) -> str:
    """Make a table with a column for each heading, in which each part's lines stand under its title."""
    rows = []
    for title, lines in parts.items():
        if title:
            rows.append(f'<tr class="part"><th colspan="{len(headings) + 1}">{escape(title)}</th></tr>')
        rows += [labelled_row(explained(line.label, line.help), map(_cell, line.cells)) for line in lines]
    return sheet(heading_row(headings, corner="<td></td>"), rows)


def _cell(cell: Cell) -> str:
    change = ", ".join(filter(None, (cell.change, _TREND_WORDS.get(cell.trend))))
    if change and not cell.change:
        # Without brackets, a verdict would read "no worse".
        change = f"({change})"
    small = f" <small>{escape(change)}</small>" if change else ""
    return f'<td class="{cell.trend}">{escape(cell.text)}{small}</td>'


def plain_table(rows: Sequence[Sequence[str]]) -> str:
    """Make a table of texts, of which the first row has the headings."""
    head = "".join(f'<td role="columnheader"><b>{explained(cell)}</b></td>' for cell in rows[0])
    return sheet(f"<tr>{head}</tr>", map(text_row, rows[1:]))


def fixes_table(rows: Iterable[Sequence[str]], headings: Sequence[str] = (), style: str = "") -> str:
    """Make a table whose rows each start with a bold label, such as the steps of an audit."""
    body = (labelled_row(escape(label), (f"<td>{escape(cell)}</td>" for cell in cells)) for label, *cells in rows)
    return sheet(heading_row(headings), body, f"fixes {style}", scrolls=False)


def definitions_table(entries: Iterable[tuple[str, str]]) -> str:
    """Make a table of names, each beside the HTML that explains it."""
    rows = (labelled_row(escape(name), [f"<td>{html}</td>"]) for name, html in entries)
    return sheet("", rows, "formulas", scrolls=False)


def formulas_table(steps: Iterable[Step]) -> str:
    return definitions_table(
        (step.figure, f"{escape(step.formula)}<br><b>{escape(step.worked)}</b><br><small>{escape(step.remark)}</small>")
        for step in steps
    )


def named_sentences(sentences: Sequence[tuple[str, str]]) -> str:
    paragraphs = "".join(f"<p><b>{escape(name)}</b> · {escape(sentence)}</p>" for name, sentence in sentences)
    return f'<div class="sentences">{paragraphs}</div>'
