"""The one family of errors. Each message names the cause, the place and a way out."""

from collections.abc import Mapping

from pydantic import ValidationError

Changes = Mapping[str, object]
"""New values for some of a design's fields; None puts a field back on auto."""


class FabricError(ValueError):
    """Bad input of any kind. The message is fit to show to a user."""


class DesignError(FabricError):
    """A field is invalid, or the design cannot be wired.

    `field` names the input at fault. `fix`, where not empty, holds the changes that give the
    nearest possible design: `design.replace(**error.fix)`.
    """

    def __init__(self, message: str, field: str = "", fix: Changes | None = None) -> None:
        super().__init__(message)
        self.field = field
        self.fix = dict(fix or {})


class FileError(FabricError):
    """A file or a link cannot be read or written."""


def printable(text: str) -> str:
    """Replace control characters with spaces, so that a user's text can neither end a line nor steer a terminal."""
    return "".join(c if c.isprintable() else " " for c in text)


def quote(text: object, most_characters: int = 60) -> str:
    """A user's text as it stands in a message: one short line in double quotes.

    The app shows whatever is between double quotes literally, so none may be left inside.
    """
    line = printable(str(text)[: most_characters + 1])
    if len(line) > most_characters:
        line = line[: most_characters - 1] + "…"
    return '"' + line.replace('"', "'") + '"'


def describe_changes(changes: Changes) -> str:
    """Changes as a user would type them: `leaves = 648, spines = auto`."""
    return ", ".join(f"{field} = {'auto' if value is None else value}" for field, value in changes.items())


def first_fault(error: ValidationError) -> str:
    """Name the place and the cause of the first fault that pydantic found in a stored file."""
    fault = error.errors()[0]
    is_no_object = fault["type"] in ("model_type", "dict_type")
    cause = "Give an object in braces" if is_no_object else fault["msg"].removeprefix("Value error, ")
    return f"{quote('.'.join(map(str, fault['loc'])))}: {cause}" if fault["loc"] else cause
