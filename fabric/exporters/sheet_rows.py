"""Long lists in a workbook. XlsxWriter would take a minute over their cells, so their rows are put in afterwards."""

import io
import zipfile
from collections.abc import Iterable, Mapping, Sequence
from html import escape

_END_OF_ROW = b"</row>"


def rows_xml(columns: Iterable[Sequence[str | float | None]], first_row: int) -> bytes:
    """`first_row` counts from 1. Texts must hold no control character. A cell without an address follows the last."""
    cells = [map({value: _cell(value) for value in set(column)}.__getitem__, column) for column in columns]
    rows = enumerate(zip(*cells, strict=True), start=first_row)
    return "".join(f'<row r="{number}">{"".join(row)}</row>' for number, row in rows).encode()


def _cell(value: str | float | None) -> str:
    if value is None or value == "":
        return "<c/>"
    if isinstance(value, str):
        return f'<c t="inlineStr"><is><t>{escape(value, quote=False)}</t></is></c>'
    return f"<c><v>{value:.16G}</v></c>"


def with_rows(book: bytes, rows: Mapping[int, Iterable[bytes]]) -> bytes:
    """`rows` go under the header of each sheet, which is given by its place from 1."""
    parts, out = {f"xl/worksheets/sheet{place}.xml": xml for place, xml in rows.items()}, io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(book)) as old, zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as new:
        for name in old.namelist():
            head, end, rest = old.read(name).partition(_END_OF_ROW)
            with new.open(name, "w") as part:
                part.write(head + end)
                part.writelines(parts.get(name, ()))
                part.write(rest)
    return out.getvalue()
