import csv

import pytest

import fabric
from fabric.model.paths import DATA_DIR

PRESETS = DATA_DIR / "published_designs.csv"


def rows_of(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize("row", rows_of(PRESETS), ids=lambda row: row["name"])
def test_published_counts_are_reproduced(row):
    design = next(design for design in fabric.read_designs(PRESETS) if design.name == row["name"])
    published = {key.removeprefix("published_"): int(cell) for key, cell in row.items() if "published" in key and cell}
    result = fabric.evaluate(design).as_dict()
    assert published
    assert {key: result[key] for key in published} == published


def test_presets_hold_every_reference_row(shared):
    assert rows_of(PRESETS) == rows_of(shared / "reference/published_designs.csv")
