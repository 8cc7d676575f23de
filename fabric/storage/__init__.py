"""Files and links: what users keep, and what every later release must open."""

from fabric.storage.design_csv import read_design_csv
from fabric.storage.text import decode
from fabric.storage.workspace_json import FORMAT, read_json
from fabric.workspace import Workspace


def read_file(data: bytes, settings: Workspace | None = None) -> Workspace:
    """A design CSV or a saved JSON, told apart by content. Settings it lacks come from `settings`."""
    text = decode(data)
    return (read_json if _looks_like_json(text) else read_design_csv)(text, settings or Workspace())


def _looks_like_json(text: str) -> bool:
    """A title row may start with a bracket too: `[draft] Plans`."""
    start = "".join(text.lstrip()[:200].split())
    return start.startswith(('{"', "{'", "{}", "[{", "[]", "[[")) or start in ("{", "[") or f':"{FORMAT}"' in start
