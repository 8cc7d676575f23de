"""The designs that ship with the app."""

from functools import cache

from fabric.formats.saved import read_file
from fabric.model.paths import DATA_DIR
from fabric.planning.design import Design


def classic_designs() -> tuple[Design, ...]:
    return _designs("classic_designs.csv")


def presets() -> tuple[Design, ...]:
    return classic_designs() + _designs("published_designs.csv")


def published_clusters() -> tuple[Design, ...]:
    return _designs("published_clusters.csv")


def published_source(design: Design) -> str:
    """Where an unedited published design comes from; empty for any other."""
    for published in _with_notes("published_designs.csv"):
        if (published.name, published.topology) == (design.name, design.topology):
            return dict(published.notes)["source"]
    return ""


@cache
def _designs(file_name: str) -> tuple[Design, ...]:
    """Read a file's designs without their notes: a source or a published count stops being true at the first edit."""
    return tuple(design.replace(notes=None) for design in _with_notes(file_name))


@cache
def _with_notes(file_name: str) -> tuple[Design, ...]:
    return read_file((DATA_DIR / file_name).read_bytes()).pinned
