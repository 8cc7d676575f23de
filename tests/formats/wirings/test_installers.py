"""Pull lists and changes, held against the links CSV."""

import csv
import io
from collections import Counter

import pytest


def rows(text):
    return list(csv.DictReader(io.StringIO(text)))


def export(run, format_name, *flags):
    result = run("export", "--format", format_name, *flags)
    assert result.code == 0, result.err
    return rows(result.out)


def test_each_link_is_pulled_once_and_on_the_list_of_both_its_racks(run, tmp_path):
    flags = ("--radix", 64, "--node", "dgx-h100", "--rails", 8, "--nodes", 40, "--node-names", "gpu{n}")
    export(run, "pull-lists", *flags, "-o", tmp_path)
    listed = [(path.stem, row) for path in tmp_path.iterdir() for row in rows(path.read_text())]
    expected = Counter()
    for link in export(run, "links", *flags):
        a, b = (tuple(link[f"{side}_{key}"] for key in ("rack", "device", "port")) for side in "ab")
        cable = link["label"], link["length_m"], link["medium"]
        expected.update([("within rack", *a, *b, *cable)] if a[0] == b[0] else [])
        expected.update([("pull", *a, *b, *cable), ("receive", *b, *a, *cable)] if a[0] != b[0] else [])
    keys = ("device", "port", "far_rack", "far_device", "far_port", "label", "length_m", "medium")
    assert Counter((row["task"], rack, *map(row.get, keys)) for rack, row in listed) == expected
    assert {row["task"] for _, row in listed} == {"within rack", "pull", "receive"}


def test_lists_of_racks_that_are_gone_are_not_left_in_the_folder(run, tmp_path):
    export(run, "pull-lists", "-o", tmp_path)
    result = run("export", "--format", "pull-lists", "--leaves", 2, "-o", tmp_path)
    assert result.code == 2
    assert "from an earlier export" in result.err


def link(row, prefix="", names=None):
    devices = [row[f"{prefix}{side}_device"] for side in "ab"]
    ends = zip(((names or {}).get(d, d) for d in devices), (row[f"{prefix}{side}_port"] for side in "ab"), strict=True)
    return frozenset(ends), row[f"{prefix}speed_gbit_s"]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("leaves=16", "leaves=18"),
        ("leaves=16", "leaves=20"),
        ("leaves=20", "leaves=4"),
        ("leaves=16", "leaves=16 down=24"),
        ("leaves=4", "leaves=4 link_gbit_s=400"),
        ("radix=8 leaves=12", "radix=8 leaves=32"),
        ("radix=8 leaves=8", "radix=8 leaves=16 planes=2"),
        ("family=megafly radix=8 groups=3", "family=megafly radix=8 groups=5"),
    ],
)
def test_doing_the_changes_gives_the_new_wiring(run, tmp_path, before, after):
    designs = [dict(field.split("=") for field in f"name={n} {t}".split()) for n, t in (("a", before), ("b", after))]
    with (path := tmp_path / "designs.csv").open("w") as file:
        writer = csv.DictWriter(file, sorted(designs[0] | designs[1]))
        writer.writeheader()
        writer.writerows(designs)
    flags = (path, "--node-names", "n{n:4}")
    changes = export(run, "changes", *flags, "--name", "b", "--previous-name", "a")
    names = {row["old_a_device"]: row["a_device"] for row in changes if row["change"] == "renamed"}
    old, new = (export(run, "links", *flags, "--name", name) for name in "ab")
    wiring, target = {link(row, names=names) for row in old}, set(map(link, new))
    taken = [link(row, "old_", names) for row in changes if row["change"] in ("removed", "moved")]
    laid = [link(row) for row in changes if row["change"] in ("added", "moved")]
    assert Counter(taken) == Counter(wiring - target)
    assert Counter(laid) == Counter(target - wiring)


@pytest.mark.slow
@pytest.mark.parametrize(("cores", "moved"), [(None, 2048), (128, 0)])
def test_doubling_4096_gpus_moves_half_the_core_links_unless_all_cores_are_there(run, tmp_path, cores, moved):
    (path := tmp_path / "small.csv").write_text(f"radix,nodes,cores\n64,4096,{cores or ''}\n")
    changes = export(run, "changes", path, "--previous", path, "--nodes", 8192)
    kinds = Counter((row["change"], row["same_devices"]) for row in changes)
    assert (kinds["moved", "false"], kinds["added", ""], kinds["removed", ""]) == (moved, 3 * 4096, 0)


def test_changes_need_an_earlier_revision(run):
    assert "Give --previous" in run("export", "--format", "changes").err
