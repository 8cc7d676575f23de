"""Files and links: what users keep, and what every later release must open."""

import json
from dataclasses import replace

from fabric.formats.report.read import is_report, workspace_json_in
from fabric.formats.saved.design_csv import read_design_csv
from fabric.formats.saved.workspace_json import FORMAT, read_document, read_json
from fabric.formats.text import decode, is_workbook
from fabric.formats.workbook.read import WORKSPACE_SHEET, StoredWorkspace, designs_sheet, stored_workspace
from fabric.model.errors import FileError, quote
from fabric.planning.workspace import Workspace


def read_file(data: bytes, settings: Workspace | None = None) -> Workspace:
    """A design CSV, a workbook, a saved JSON or a report, told apart by content.

    Settings that the file lacks come from `settings`.
    """
    settings = settings or Workspace()
    if is_workbook(data):
        return _read_workbook(data, settings)
    text = decode(data)
    if is_report(text):
        return read_json(workspace_json_in(text), settings)
    return (read_json if _looks_like_json(text) else read_design_csv)(text, settings)


def _read_workbook(data: bytes, settings: Workspace) -> Workspace:
    """The designs sheet gives the designs, and our hidden sheet, where there is one, all else."""
    title, sheet = designs_sheet(data)
    stored = _stored(data)
    rest = read_document(stored.workspace, settings) if stored else settings
    try:
        loaded = read_design_csv(sheet, replace(rest, pinned=settings.pinned, baseline=settings.baseline))
    except FileError as error:
        raise FileError(f"Sheet {quote(title)}: {error}") from None
    if stored is None:
        return loaded
    if not stored.has_pins and len(loaded.pinned) == 1:
        return replace(loaded, pinned=(), parked=rest.parked)
    # The row of the design that was open may have been edited since.
    rows = [design for design in loaded.pinned if design.name == stored.open]
    current = rows[0] if rows and rest.current not in rows else rest.current
    return replace(loaded, current=current, parked=rest.parked)


def _stored(data: bytes) -> StoredWorkspace | None:
    text = stored_workspace(data)
    try:
        return StoredWorkspace(**json.loads(text)) if text else None
    except (ValueError, TypeError, RecursionError):
        raise FileError(
            f"The hidden sheet {quote(WORKSPACE_SHEET)} is damaged. Delete it, or save the designs as CSV."
        ) from None


def _looks_like_json(text: str) -> bool:
    """A title row may start with a bracket too: `[draft] Plans`."""
    start = "".join(text.lstrip()[:200].split())
    return start.startswith(('{"', "{'", "{}", "[{", "[]", "[[")) or start in ("{", "[") or f':"{FORMAT}"' in start
