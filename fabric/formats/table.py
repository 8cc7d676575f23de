"""Tables as spreadsheets save them: any delimiter, title rows, blank rows, guarded text."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from sys import intern

from fabric.formats.text import lines_of
from fabric.model.errors import FileError, quote
from fabric.model.limits import MAX_COLUMNS
from fabric.model.numbers import DecimalMark, infer_decimal_mark, plain_number

_DELIMITERS = ",;\t|"
_MOST_TITLE_ROWS = 50

# What a spreadsheet would run as a formula, or turn into a number, a date, a time or a truth value.
_NOT_TEXT = re.compile(r"'*(?:[=+\-@＝＋－＠].*|[.,]?\d[\d.,:/%eE+\- ]*|true|false)", re.DOTALL | re.I)


@dataclass(frozen=True, slots=True)
class Row:
    line: int
    cells: list[str]


@dataclass(frozen=True)
class Table:
    """Every row has one cell per heading. No cell is guarded."""

    header: Row
    rows: list[Row]
    decimal_mark: DecimalMark


def guard(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would not keep as text."""
    return f"'{text}" if _NOT_TEXT.fullmatch(text) else text


def unguard(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _NOT_TEXT.fullmatch(cell) else cell


def write_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    out = io.StringIO()
    for row in (header, *rows):
        out.write(",".join(map(_cell, row)) + "\n")
    return out.getvalue()


def csv_bytes(text: str) -> bytes:
    """Encode a CSV. Excel reads it as UTF-8 only after a byte-order mark, and plain ASCII needs none."""
    return text.encode("utf-8" if text.isascii() else "utf-8-sig")


def port_cell(label: str) -> int | str:
    """Make a whole port a number, since as text it would be guarded. A leg such as 19b stays text."""
    return int(label) if label.isdigit() else label


def _cell(value: object) -> str:
    if isinstance(value, str):
        text = guard(value)
        # Quoting every delimiter keeps "a;=1+1" in one cell where a spreadsheet splits on semicolons too.
        return '"' + text.replace('"', '""') + '"' if re.search(f'[{_DELIMITERS}"\n]', text) else text
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        text = str(plain_number(value))
        # A German spreadsheet would take 53.125 for 53125, and leaves 53.1250 alone.
        return text + "0" if text[-4:-3] == "." and 1 <= abs(value) < 1000 else text
    return "" if value is None else str(value)


def read_table(
    text: str, is_heading: Callable[[str], bool], most_rows: int, *, has_notes: bool = False
) -> Table | None:
    """The table under the row with the most known headings; None if no row has one.

    In a table that `has_notes`, a row may be a single cell, such as a section's title.
    """
    found = _find_header(text, is_heading)
    if found is None:
        return None
    delimiter, header = found
    if len(header.cells) > MAX_COLUMNS:
        raise FileError(f"Line {header.line} has more than {MAX_COLUMNS} columns. Remove those not needed.")
    rows: list[Row] = []
    named_width = max(place for place, heading in enumerate(header.cells, start=1) if heading)
    for row in _rows(text, delimiter):
        is_comment = row.cells[0].startswith("#") and len(row.cells) < len(header.cells) and not any(row.cells[1:])
        if row.line <= header.line or row.cells == header.cells or is_comment:
            continue
        if len(rows) == most_rows:
            raise FileError(f"Line {row.line:,}: a file holds at most {most_rows:,} rows. Split it.")
        if has_notes and len(row.cells) == 1:
            row.cells.append("")
        rows.append(_fitted(row, len(header.cells), named_width, delimiter))
    known = [place for place, heading in enumerate(header.cells) if is_heading(heading)]
    mark = infer_decimal_mark({row.cells[place] for row in rows for place in known})
    # Only now, as a guarded name such as 1,5 says nothing of the decimal mark.
    for row in (header, *rows) if "'" in text else ():
        row.cells[:] = map(unguard, row.cells)
    # Commas between cells suggest English numbers, but a person may have typed any.
    return Table(header, rows, "typed" if mark == "unknown" and delimiter == "," else mark)


def _rows(text: str, delimiter: str) -> Iterator[Row]:
    """The rows that are not blank, each with the line it starts on."""

    def lines() -> Iterator[str]:
        yield from lines_of(text)
        # The reader asks for more in the middle of a row.
        if reader.line_num >= line:
            raise FileError(f"Line {line}: a quotation mark opens here and never closes. Close or remove it.")

    line, reader = 1, csv.reader(lines(), delimiter=delimiter, skipinitialspace=True)
    try:
        for cells in reader:
            # A long table repeats most of its cells, so each is kept once.
            if any(cells := list(map(intern, map(str.strip, cells)))):
                yield Row(line, cells)
            line = reader.line_num + 1
    except csv.Error:
        raise FileError(f"Line {line}: a cell is too long. Look for a quotation mark that never closes.") from None


def _find_header(text: str, is_heading: Callable[[str], bool]) -> tuple[str, Row] | None:
    best, best_score, trouble = None, 0, None
    for delimiter in _DELIMITERS:
        try:
            for row in islice(_rows(text, delimiter), _MOST_TITLE_ROWS):
                score = len({cell for cell in row.cells[: MAX_COLUMNS + 1] if cell and is_heading(cell)})
                if score > best_score:
                    best, best_score = (delimiter, row), score
        except FileError as error:
            trouble = trouble or error
    if best is None and trouble:
        raise trouble
    return best


def _fitted(row: Row, width: int, named_width: int, delimiter: str) -> Row:
    """`named_width` reaches to the last heading that is not empty."""
    if len(row.cells) == width == named_width:
        return row
    if stray := next((cell for cell in row.cells[named_width:] if cell), ""):
        hint = " Put a number such as 1,024 in quotation marks, or drop its comma." if delimiter == "," else ""
        raise FileError(
            f"Line {row.line}: {quote(stray)} stands beyond the last heading. Give its column a heading.{hint}"
        )
    if len(row.cells) == 1 < named_width:
        raise FileError(
            f"Line {row.line}: {quote(row.cells[0])} is one cell where the header has {named_width}. "
            f"Separate its cells with {quote(delimiter) if delimiter.strip() else 'tabs'}, or remove the line."
        )
    return Row(row.line, row.cells[:width] + [""] * (width - len(row.cells)))
