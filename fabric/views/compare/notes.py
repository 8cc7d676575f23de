"""A user's notes as lines of the comparison, each under its design."""

from collections.abc import Sequence

from fabric.planning.study import Study
from fabric.views.compare.comparison import Cell, Line

_MOST_CHARACTERS = 300


def note_parts(studies: Sequence[Study]) -> dict[str, list[Line]]:
    """Make a table's part with a line for each heading of the designs' notes, or no part if there are none."""
    notes = [dict(study.design.notes) for study in studies]
    lines = [
        Line(
            heading,
            [Cell(_short(own.get(heading, ""))) for own in notes],
            "A note on the pinned design, which Notes on its card edits.",
        )
        for heading in dict.fromkeys(heading for own in notes for heading in own)
    ]
    return {"Notes": lines} if lines else {}


def _short(note: str) -> str:
    return note if len(note) <= _MOST_CHARACTERS else note[: _MOST_CHARACTERS - 1] + "…"
