import pickle
import subprocess
import sys

import networkx as nx
import pytest

import fabric


def test_import_loads_no_heavy_library():
    code = "import sys, fabric, fabric.cli; print(*sorted(sys.modules))"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"streamlit", "plotly", "pandas", "scipy", "networkx"} & set(loaded)


def test_traffic_on_a_tree_loads_only_what_it_needs():
    code = "import sys, fabric.cli; fabric.cli.main(sys.argv[1:]); print(*sys.modules, file=sys.stderr)"
    command = [sys.executable, "-c", code, "traffic", "--json", "--radix=64", "--nodes=65536"]
    loaded = set(subprocess.run(command, capture_output=True, text=True, check=True).stderr.split())
    assert "fabric.traffic.ecmp" in loaded
    assert not {"scipy", "fabric.physical", "fabric.jobs.slurm"} & loaded


def test_designs_are_values():
    used, fresh = fabric.Design(leaves="1,024", radix=64), fabric.Design(radix=64.0, leaves=1024, down="auto")
    fabric.evaluate(used)
    assert used == fresh == pickle.loads(pickle.dumps(used))
    assert len({used, fresh, fresh.replace(name="Other")}) == 2
    assert eval(repr(used), vars(fabric)) == used


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"leafs": 3}, "Did you mean leaves"),
        ({"radix": 1}, "from 2 to 1,024"),
        ({"radix": True}, "radix cannot be"),
        ({"leaves": 2.5}, "whole number"),
        ({"link_gbit_s": float("inf")}, "speed in Gbit/s"),
        ({"link_gbit_s": "25 GB/s"}, "not a number"),
        ({"family": "torus"}, "Choose from: fat-tree"),
        ({"name": "x" * 201}, "Shorten it"),
    ],
)
def test_bad_fields_are_named(fields, message):
    with pytest.raises(fabric.DesignError, match=message):
        fabric.Design(**fields)


def test_a_design_may_be_given_by_name():
    assert fabric.evaluate(design=fabric.Design(leaves=4), down=20).node_count == 80


def test_threshold_moves_the_verdict():
    assert [fabric.evaluate(down=24, threshold=share).all_to_all_ok for share in (0.53, 0.54)] == [True, False]


def test_designs_go_through_a_file(tmp_path):
    designs = [fabric.Design(name="Zürich", notes="ask Q3"), fabric.Design(name="B", radix=64, nodes=2000)]
    fabric.write_designs(designs, tmp_path / "plans.csv")
    assert fabric.read_designs(tmp_path / "plans.csv") == designs
    with pytest.raises(fabric.FileError, match="Cannot read"):
        fabric.read_designs(tmp_path / "missing.csv")
    with pytest.raises(fabric.FabricError, match="not a Design"):
        fabric.write_designs([None], tmp_path / "plans.csv")


def test_wiring_opens_in_networkx():
    graph = fabric.wire().to_networkx()
    assert (len(graph), graph.number_of_edges(), nx.diameter(graph)) == (288 + 16 + 9, 2 * 288, 4)
    assert graph.number_of_edges("leaf-01", "spine-01") == 2
