"""What the pages and files say when several pools share the compute network."""

import csv
import io
from collections import Counter

import pytest

from fabric import Design
from fabric.formats.exports import EXPORTERS
from fabric.planning.checkpoint import estimate_checkpoint
from fabric.planning.study import Study
from fabric.planning.workspace import Workspace
from fabric.views.cost.savings import savings_against
from fabric.views.training.verdict import verdict_on
from fabric.views.wording import design_headline, main_pool_caveat
from tests.support.pages import link_to, open_app

GPUS = Design(name="GPUs", switch="qm9700", node="dgx-h100", rails=8, nodes=32)
POOLS = [
    {"name": "cpu", "nodes": 200, "ports": {"compute": "1x200"}},
    {"name": "storage", "nodes": 12, "ports": {"compute": "2x400"}},
]
SHARED = GPUS.replace(name="Shared", cluster_spec={"pools": POOLS})


def test_every_headline_counts_the_switches_that_are_racked():
    workspace = Workspace(SHARED)
    racked = Counter(row["kind"] for row in csv.DictReader(io.StringIO(EXPORTERS["racks"].write(workspace))))
    words = f"sharing {racked['leaf']} leaves and {racked['spine']} spines"
    pages = {page: open_app(page, **link_to(current=SHARED)) for page in ("fat_tree.py", "export.py")}
    assert all(app.title[0].value.endswith(words) for app in pages.values())
    caveat = "main pool alone, on 8 leaves and 4 spines"
    for app in (pages["fat_tree.py"], open_app("cluster.py", **link_to(current=SHARED))):
        assert any(caveat in caption.value for caption in app.caption)
    report = EXPORTERS["html"].write(workspace)
    assert words in report
    assert caveat in report


def test_a_shared_fabric_says_whom_its_cost_per_gpu_charges():
    assert any("charges all of it to the main pool" in str(finding) for finding in Study(SHARED).findings)


def test_both_remedies_for_a_full_superpod_give_back_its_48_switches():
    full = Design(cluster_blueprint="superpod", node="dgx-b200", nodes=128)
    assert any("or remove ufm" in str(finding) for finding in Study(full).findings)
    for mended in (full.replace(nodes=127), full.replace(cluster_spec={"pools": [{"name": "ufm", "nodes": 0}]})):
        assert Study(mended).networks[0].switch_count == 48


def test_a_design_that_shares_nothing_has_no_caveat():
    study = Study(GPUS.replace(cluster_spec={"networks": [{"name": "in-band"}]}))
    assert design_headline(study, "GB/s").endswith("on 8 leaves and 4 spines")
    assert not main_pool_caveat(study)


def test_export_does_not_swap_an_open_cluster_for_a_pinned_compute_fabric():
    app = open_app("export.py", **link_to(current=SHARED, pinned=(GPUS,)))
    assert "sharing" in app.title[0].value
    assert any("Pin this one" in each.value for each in app.markdown)


def test_a_pool_named_storage_is_storage_and_has_only_its_own_ports():
    study = Study(SHARED.replace(cluster_spec={"pools": POOLS, "networks": [{"name": "in-band"}]}))
    assert [(pool.kind, pool.ports) for pool in study.pools[1:]] == [
        ("cpu", {"compute": "1x200"}),
        ("storage", {"compute": "2x400"}),
    ]
    assert estimate_checkpoint(study).servers_gbyte_s == 12 * 40
    assert "storage-" not in EXPORTERS["slurm"].write(Workspace(SHARED))["slurm.conf"]


def test_slurmctld_loads_the_partitions(slurmctld, tmp_path):
    pools = [*POOLS, {"name": "infer", "kind": "l40s-8", "nodes": 4}]
    design = GPUS.replace(cluster_spec={"pools": pools})
    for name, text in EXPORTERS["slurm"].write(Workspace(design)).items():
        (tmp_path / name).write_text(text)
    loaded = slurmctld(tmp_path)
    assert loaded.returncode == 0, loaded.stderr
    assert {line for line in loaded.stdout.splitlines() if line.startswith("Partition=")} == {
        "Partition=node* Nodes=node-[01-32]",
        "Partition=cpu Nodes=cpu-[001-200]",
        "Partition=infer Nodes=infer-[001-004]",
    }


@pytest.mark.parametrize(
    ("spec", "words"),
    [
        ("", "It needs pools or networks, as JSON"),
        ('{"pools": [{"name": "cpu", "nodes": -1}]}', 'It cannot be "-1". Give a whole number from 0'),
        ('{"pools": [{"name": "Default", "nodes": 1}]}', "Slurm cannot have a partition named"),
    ],
)
def test_a_bad_spec_is_refused_plainly(run, tmp_path, spec, words):
    (tmp_path / "spec.json").write_text(spec)
    result = run("evaluate", "--cluster-spec", tmp_path / "spec.json")
    assert result.code == 2
    assert words in result.err


def test_the_verdict_leaves_out_networks_that_only_one_side_pays_for():
    plain, whole = Study(GPUS), Study(GPUS.replace(name="Whole", cluster_spec={"networks": [{"name": "in-band"}]}))
    verdict = verdict_on([plain, whole], plain, Workspace().training)
    assert verdict.headline.startswith("Whole costs the same")
    assert "Only some designs have in-band networks" in verdict.job
    assert savings_against([plain, whole], plain).sentences[0][1].startswith("Costs the same. Only some")
