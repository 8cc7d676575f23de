"""The workspace that an HTML report holds."""

import re

from fabric.model.errors import FileError
from fabric.storage.workspace_json import FORMAT, write_workspace_json
from fabric.workspace import Workspace

_START = re.compile(r"\s*<(?:!doctype html|!--|html)", re.IGNORECASE)
_OPENING = f'<script type="application/json" id="{FORMAT}">'


def embedded_workspace(workspace: Workspace) -> str:
    """With no < in the JSON, no name can end the element."""
    return _OPENING + write_workspace_json(workspace).replace("<", "\\u003c") + "</script>"


def is_report(text: str) -> bool:
    return _START.match(text) is not None


def workspace_json_in(report: str) -> str:
    text, end, _ = report.partition(_OPENING)[2].partition("</script>")
    if not end:
        raise FileError("This web page holds no workspace. Load a report as the Export page or command wrote it.")
    return text
