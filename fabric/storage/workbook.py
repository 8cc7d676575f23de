"""A workbook's designs sheet, as the text of a design CSV."""

import io
import re
import warnings
import zipfile
from itertools import islice
from typing import Any

from fabric.model.errors import FileError, quote
from fabric.model.limits import MAX_COLUMNS, MAX_DESIGNS_PER_FILE, MAX_FILE_MBYTE
from fabric.storage.table import write_table

DESIGNS_SHEET = "Designs"

# How a workbook spells control characters and the underscore; openpyxl leaves them so.
_ESCAPE = re.compile("_x(00[01][0-9A-F]|005F)_")
_MOST_UNPACKED_MBYTE = 300
# One more row than a file may hold, under as many title rows as are searched.
_MOST_ROWS = MAX_DESIGNS_PER_FILE + 52


def is_workbook(data: bytes) -> bool:
    return data.startswith(b"PK\x03\x04") and (b"xl/" in data or b"[Content_Types].xml" in data)


def designs_sheet(data: bytes) -> tuple[str, str]:
    """The title and text of the sheet named Designs, or else of the first. Formulas give their saved values."""
    if len(data) > MAX_FILE_MBYTE * 2**20:
        raise FileError(
            f"The workbook is larger than {MAX_FILE_MBYTE} MB, the most that is read. "
            f"Delete its Cables sheets, or save the sheet {DESIGNS_SHEET} as CSV."
        )
    try:
        with warnings.catch_warnings(action="ignore"):
            title, rows = _read(data)
    except FileError:
        raise
    except Exception:  # openpyxl has no family of errors: a damaged file raises nearly anything.
        raise FileError("The workbook is damaged, or not an .xlsx file. Save it again, or the sheet as CSV.") from None
    width = max((place for row in rows for place, cell in enumerate(row, start=1) if cell is not None), default=0)
    if not width:
        raise FileError(f"The sheet {quote(title)} is empty. Put the designs on a sheet named {DESIGNS_SHEET}.")
    if len(rows) == _MOST_ROWS and any(cell is not None for cell in rows[-1]):
        raise FileError(f"The sheet {quote(title)} has more than {MAX_DESIGNS_PER_FILE:,} rows. Split it.")
    header, *body = (row[:width] for row in rows)
    return title, write_table(header, body)


def _read(data: bytes) -> tuple[str, list[list[Any]]]:
    import openpyxl

    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(entry.file_size for entry in archive.infolist()) > _MOST_UNPACKED_MBYTE * 2**20:
            raise FileError(f"The workbook unpacks to more than {_MOST_UNPACKED_MBYTE} MB. Save the sheet as CSV.")
    sheets = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True).worksheets
    sheet = next((sheet for sheet in sheets if sheet.title.strip().lower() == DESIGNS_SHEET.lower()), sheets[0])
    # Some programs store a wrong size, at which reading would stop.
    sheet.reset_dimensions()
    rows = [row[: MAX_COLUMNS + 1] for row in islice(sheet.iter_rows(values_only=True), _MOST_ROWS)]
    width = max(map(len, rows), default=0)
    return sheet.title, [
        [_ESCAPE.sub(lambda code: chr(int(code[1], 16)), cell) if isinstance(cell, str) else cell for cell in row]
        + [None] * (width - len(row))
        for row in rows
    ]
