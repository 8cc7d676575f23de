"""Comments in configuration files, and the README of a zip."""

import textwrap

from fabric.model.errors import printable, quote


def comment(*paragraphs: str) -> str:
    """Lines that start with #. No user's text can end one, or join the next line to it with a backslash."""
    plain = (printable(text).replace("\\", "/") for text in paragraphs)
    return "".join(f"# {line}\n" for text in plain for line in textwrap.wrap(text, 100))


def readme(opening: str, notes: list[str]) -> str:
    return opening + "".join(f"\n{textwrap.fill(printable(note), 100)}\n" for note in notes)


def title(design_name: str) -> str:
    return comment(f"Written by Fabric Planner for the design {quote(design_name, 200)}.")
