import csv
import io
import json

import pytest

from fabric import Design, DesignError
from fabric.formats.exports import EXPORTERS
from fabric.formats.request import ExportOptions
from fabric.formats.saved import read_file
from fabric.formats.saved.link import read_link, write_link
from fabric.model.site import Site
from fabric.planning.checkpoint import estimate_checkpoint
from fabric.planning.resilience import network_traffic
from fabric.planning.study import Study
from fabric.planning.workspace import Workspace
from fabric.topologies.naming import Naming
from fabric.traffic.patterns import choose_nodes
from fabric.traffic.scenario import ROUTINGS, Scenario
from tests.support.pages import open_app

GPUS = {"switch": "qm9700", "node": "dgx-h100", "rails": 8, "nodes": 32}
POOLS = [{"name": "cpu", "kind": "cpu", "nodes": 200}, {"name": "storage", "kind": "storage", "nodes": 12}]
UNIVERSITY = Design(**GPUS, cluster_spec={"pools": POOLS})
SUPERPOD = Design(name="Pod", cluster_blueprint="superpod", nodes=31, cluster_spec={"pools": POOLS[:1]})


def test_a_plain_design_is_one_pool_on_one_network():
    result = Study(Design(**GPUS)).result
    assert [(each["name"], each["switch_count"], each["cost"]) for each in result.networks] == [
        ("compute", 12, result.cost)
    ]
    assert (result.all_networks_cost, result.pools[0]["per_node_gbyte_s"]) == (result.cost, 400)
    # Each server feeds its own four 15 W modules.
    assert result.cluster_power_kw == pytest.approx(32 * 10.2 + result.power_kw - 32 * 4 * 0.015)


def test_another_network_leaves_the_compute_networks_figures_alone():
    plain, whole = (
        Study(Design(**GPUS, cluster_spec=spec)).result for spec in (None, {"networks": [{"name": "in-band"}]})
    )
    assert (whole.cost, whole.power_kw, whole.switch_count) == (plain.cost, plain.power_kw, plain.switch_count)
    assert whole.networks[1]["links_by_pool"] == {"node": 64}


def test_one_pool_is_non_blocking_and_another_three_to_one():
    cpu = {"name": "cpu", "nodes": 192, "ports": {"compute": "1 × 200G"}, "oversubscription": "3:1"}
    study = Study(Design(**GPUS, cluster_spec={"pools": [cpu]}))
    # Two leaves of 96 × 200G down and 16 × 400G up.
    assert [pool.per_node_gbyte_s for pool in study.pools] == pytest.approx([400, 25 / 3])
    assert (study.result.leaf_count, study.result.switch_link_count) == (10, 8 * 32 + 2 * 16)


def test_storage_is_sized_from_what_a_gpu_needs():
    pool = {"name": "storage", "kind": "storage", "gbyte_s_per_gpu": 2, "gbyte_s": 50}
    assert Study(Design(**GPUS, cluster_spec={"pools": [pool]})).pools[1].node_count == 11


def test_counts_can_be_overridden():
    spec = {"networks": [{"name": "storage", "leaves": 10, "spines": 6}, {"name": "out-of-band", "leaves": 8}]}
    study = Study(Design(cluster_blueprint="superpod", cluster_spec=spec), site=Site(rack_kw=45))
    assert [network.switch_count for network in study.networks] == [48, 16, 8, 8]


def test_every_server_switch_and_pdu_is_out_of_band():
    installation = Study(SUPERPOD).installation
    devices, managed = installation.devices, installation.links.a.device[installation.link_networks == "out-of-band"]
    assert set(devices.name[managed]) == set(devices.name[devices.network != "out-of-band"])
    racks, compute_racks = set(devices.rack), set(devices.rack[devices.pool == "node"])
    assert (devices.kind == "pdu").sum() == 2 * len(racks) + len(compute_racks)


@pytest.mark.parametrize(
    ("spec", "words"),
    [
        ({"pools": [{"name": "cpu", "nodes": 2, "ports": {"in band": "2x25"}}]}, '"cpu".*Add a network with the role'),
        (
            {"pools": [{"name": "cpu", "nodes": 2, "ports": {"compute": "1x800"}}]},
            '"cpu".*100G to 400G.*another switch',
        ),
        ({"pools": [{"name": "cpu", "nodes": 2, "ports": {"compute": "fast"}}]}, '"cpu".*as in 2x200'),
        ({"pools": [{"name": "cpu", "nodes": -1}]}, '"cpu", "nodes"'),
        ({"pools": [{"name": "cpu", "node": 4}]}, "no such key"),
        ({"pools": [{"name": "a"}, {"name": "A"}]}, "a name of its own"),
        ({"pools": [{"name": "leaf", "nodes": 1}]}, "another name"),
        ({"pools": [{"name": "x"}]}, "no count"),
        ({"networks": [{"name": "lan"}]}, "no role"),
        ({"networks": [{"name": "storage", "leaves": 1}]}, "needs 2 leaves"),
        ({"networks": [{"name": "storage"}, {"name": "b", "roles": "storage"}]}, "both carry storage"),
        ("{pools}", "not JSON at line 1"),
        ("[1]", "lists of pools and networks"),
    ],
)
def test_a_fault_is_named_with_a_way_out(spec, words):
    with pytest.raises(DesignError, match=words):
        Study(Design(**GPUS, cluster_spec=spec))


@pytest.mark.parametrize(
    "design", [SUPERPOD, UNIVERSITY.replace(name="Uni"), Design(name="E", cluster_blueprint="ocp")]
)
def test_a_cluster_survives_the_link_and_the_files(design):
    workspace = Workspace(design)
    assert read_link(write_link(workspace))[0].current == design
    for name in ("designs", "workspace", "xlsx", "html"):
        assert read_file(EXPORTERS[name].file_bytes(workspace)).designs[0] == design


def test_the_lists_cover_all_networks_or_one():
    workspace = Workspace(SUPERPOD, naming=Naming("gpu{n:3}"))
    for name in ("links", "bom"):
        for network, names in ((None, {"compute", "storage", "in-band", "out-of-band"}), ("storage", {"storage"})):
            rows = csv.DictReader(io.StringIO(EXPORTERS[name].write(workspace, ExportOptions(network=network))))
            assert {row["network"] for row in rows} - {""} == names
    assert "gpu031" in EXPORTERS["ibsim"].write(workspace, ExportOptions(network="storage"))
    assert "pdu-001" in "".join(EXPORTERS["pull-lists"].write(workspace).values())


def test_a_phase_adds_only_its_nodes_links_to_a_cluster():
    changes = EXPORTERS["changes"].write(Workspace(SUPERPOD.replace(phase_nodes=30)))
    added = [row for row in csv.DictReader(io.StringIO(changes)) if row["a_device"] == "node-31"]
    assert len([row for row in added if row["a_port"]]) == 8 + 2 + 2 + 1


def test_slurm_gets_a_partition_for_each_pool_that_runs_jobs():
    files = EXPORTERS["slurm"].write(Workspace(UNIVERSITY))
    partitions = [line for line in files["slurm.conf"].splitlines() if line.startswith("PartitionName")]
    assert partitions == ["PartitionName=node Nodes=node-[01-32] Default=YES", "PartitionName=cpu Nodes=cpu-[001-200]"]
    assert "cpu-[001-" in files["topology.conf"]


@pytest.mark.parametrize("routing", ROUTINGS)
def test_pool_to_pool_never_beats_the_receivers_ports(routing):
    traffic = network_traffic(Study(UNIVERSITY)).traffic(Scenario("pool-to-pool", routing, "cpu"))
    ceiling = 12 * 2 * 50 / 200
    assert (
        traffic.survivor_gbyte_s == pytest.approx(ceiling)
        if routing == "ecmp"
        else traffic.survivor_gbyte_s <= ceiling + 1e-9
    )
    assert traffic.utilisation.max() == pytest.approx(1)


def test_a_checkpoint_slows_the_compute_traffic_only_on_a_shared_fabric():
    shared, apart = estimate_checkpoint(Study(UNIVERSITY), 4800), estimate_checkpoint(Study(SUPERPOD))
    assert (shared.network_gbyte_s, shared.gbyte_s, shared.seconds) == pytest.approx((1200, 480, 10))
    assert shared.compute_share == pytest.approx(1 - 480 / (32 * 400))
    assert (apart.network, apart.compute_share) == ("storage", None)


@pytest.mark.parametrize("network", ["compute", "storage", "in-band", "out-of-band"])
def test_traffic_takes_any_one_network(run, network):
    result = run("traffic", "--cluster-blueprint", "superpod", "--nodes", 63, "--network", network, "--json")
    assert (result.code, json.loads(result.out)["unreachable_endpoints"]) == (0, 0)
    assert json.loads(result.out)["rate_gbyte_s"] > 0


@pytest.mark.parametrize("network", [None, "compute", "storage", "in-band", "out-of-band"])
def test_the_audit_finds_the_one_missing_link_of_any_network(run, tmp_path, network):
    flags = ("--cluster-blueprint", "superpod", "--nodes", 63, *["--network", network] * bool(network))
    lines = run("export", "--format", "links", *flags).out.splitlines()
    for kept, missing in ((lines, 0), (lines[:-1], 1)):
        (tmp_path / "links.csv").write_text("\n".join(kept))
        result = run("audit", tmp_path / "links.csv", *flags, "--json")
        assert (result.code, len(json.loads(result.out)["missing"])) == (missing, missing)


def test_opensm_routes_mixed_pools_and_its_dump_passes_the_audit(opensm, run, tmp_path):
    (spec := tmp_path / "spec.json").write_text(UNIVERSITY.cluster_spec)
    flags = [*(part for field, value in GPUS.items() for part in (f"--{field}", value)), "--cluster-spec", spec]
    run("export", "--format", "ibsim", *flags, "-o", tmp_path / "a.net")
    routed = opensm(tmp_path / "a.net", "ftree")
    assert routed.returncode == 0
    assert "used=ftree nodes_in_file=500 nodes_found=500" in routed.stdout
    faults = json.loads(run("audit", tmp_path / "a.dump", *flags, "--json").out)
    assert faults["missing"] == faults["miswired"] == faults["unexpected"] == []


def test_the_page_builds_a_cluster_without_json():
    app = open_app("networks.py", **GPUS)
    for label in ("CPU nodes", "Storage servers"):
        next(button for button in app.button if button.label == label).click().run()
    assert app.title[0].value.startswith("256 GPUs and 68 other servers")
    for tab in ("networks", "bandwidth", "source"):
        assert not open_app("networks.py", cluster_blueprint="enterprise", tab=tab).exception


@pytest.mark.parametrize("page", ["cost.py", "traffic.py", "export.py", "audit.py", "compare.py", "fat_tree.py"])
def test_other_pages_take_a_whole_cluster(page):
    network = "storage" if page in ("traffic.py", "export.py", "audit.py") else None
    for tab in ("", "bill", "floor", "racks", "phases") if page == "cost.py" else ("",):
        app = open_app(page, cluster_blueprint="superpod", nodes=31, network=network, tab=tab or None)
        assert not app.exception
        assert not app.error


def test_each_hall_has_leaves_of_its_own():
    installation = Study(Design(cluster_blueprint="superpod", nodes=255), site=Site(hall_racks=50)).installation
    table = installation.link_table()
    to_servers = (installation.devices.pool[installation.links.a.device] == "node") & (table["network"] != "compute")
    assert installation.halls.hall_count > 1
    assert (table["a_hall"] == table["b_hall"])[to_servers].all()


def test_full_halls_give_a_message():
    design = Design(cluster_blueprint="enterprise", node="gh200-4", nodes=700, switch="cn5000")
    assert "halls" in Study(design, site=Site(hall_racks=20)).refusal


def test_a_pool_is_not_confused_with_one_whose_name_ends_in_a_number():
    pools = [POOLS[1], {"name": "storage 2", "kind": "storage", "nodes": 3}]
    whole = network_traffic(Study(Design(**GPUS, cluster_spec={"pools": pools})).only("compute"))
    subsets = ("storage", "Storage-2", "storage-002", "storage-3")
    counts = [choose_nodes(whole.network.layout, Scenario(subset=subset)).sum() for subset in subsets]
    assert counts == [12, 3, 1, 1]


def test_one_network_does_not_inherit_the_result_of_all():
    study = Study(SUPERPOD)
    assert len(study.result.networks) > 1
    assert study.only("storage").result == Study(SUPERPOD).only("storage").result


@pytest.mark.parametrize("redundancy", [1, 2])
def test_a_network_that_leads_only_to_the_site_has_no_switches(redundancy):
    network = {"name": "in-band", "site_gbit_s": 100, "redundancy": redundancy}
    spec = {"pools": [{"name": "node", "ports": {"in-band": "0"}}], "networks": [network]}
    study = Study(Design(**GPUS, cluster_spec=spec))
    assert [each["name"] for each in study.result.networks] == ["compute"]
    assert any("No server has a port on the network in-band" in finding.what for finding in study.findings)
