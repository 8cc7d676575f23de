"""A damaged node is refused in a message, or can be analysed and designed for."""

import json
import random
from functools import partial
from itertools import combinations

import pytest

from fabric.cli.node_report import node_figures, node_table
from fabric.formats.nodes import read_node_file
from fabric.jobs.collectives import estimate_collectives
from fabric.jobs.gpu_job import largest_job, packed
from fabric.jobs.ladder import bandwidth_ladder
from fabric.model.node_record import node_to_record
from fabric.model.node_text import node_catalogue, node_from_text, node_to_text
from fabric.nodes.bandwidth import whole_domain
from fabric.nodes.defaults import for_design
from fabric.nodes.pick import POLICIES, pick_gpus
from fabric.planning.design import Design
from fabric.planning.study import Study
from fabric.topologies.node_settings import suited_node_settings
from fabric.views.nodes.drawing import node_drawing
from tests.support import node_printers as printers
from tests.support.fuzz import fuzz
from tests.support.random_nodes import Machine, random_machine

pytestmark = pytest.mark.slow

MESH = Machine(8, [(gpu // 4, gpu % 2, 0, 0) for gpu in range(8)], dict.fromkeys(combinations(range(8), 2), 1), False)
MACHINES = [MESH, *(random_machine(random.Random(seed), gpus) for seed, gpus in enumerate((1, 2, 2, 3, 4, 4)))]
PRINTERS = {
    "nvidia-smi": (printers.nvidia_smi, partial(printers.nvidia_smi, old=True)),
    "rocm-smi": (printers.rocm_showtopo, lambda each: printers.rocm_showtopo(each) + printers.rocm_shownodesbw(each)),
    "amd-smi": (printers.amd_smi,),
    "amd-smi JSON": (printers.amd_smi_json, printers.early_amd_smi_json),
    "amd-smi CSV": (printers.amd_smi_csv,),
    "rocm-smi JSON": (printers.rocm_smi_json,),
    "hwloc": (printers.hwloc_xml,),
    "XML": (printers.nccl_xml,),
}
BY_HAND = {"nvidia-smi": [printers.NVIDIA_ALL], "XML": [printers.RCCL_PAIR]}


def use(read):
    for policy in POLICIES:
        pick = pick_gpus(read, 2, policy=policy)
        json.dumps(node_figures(read, pick), allow_nan=False)
    node_table(read, pick).encode()
    node = for_design(read)
    node_drawing(node, "GB/s").encode()
    assert node_from_text(node_to_text(node)) == node
    start = Design(nodes=20, radix=64)
    study = Study(start.replace(**suited_node_settings(start.topology, node_to_text(node))))
    estimates = estimate_collectives(study.sizing, packed(study.sizing, largest_job(study.sizing)), in_switch=True)
    figures = [each.seconds(1) for each in estimates.values()] + [study.bill.cost, study.bill.power_kw]
    figures += [rung.gbyte_s for rung in bandwidth_ladder(study.sizing)]
    assert all(figure is None or 0 < figure < float("inf") for figure in figures)
    assert all(str(finding) for finding in study.findings + study.bill.notes)
    assert whole_domain(node).gpu_count == (node.domain_gpus or node.gpu_count)


@pytest.mark.parametrize("tool", PRINTERS)
def test_a_tools_output(tool):
    texts = [printer(machine) for printer in PRINTERS[tool] for machine in MACHINES] + BY_HAND.get(tool, [])
    fuzz(read_node_file, [text.encode() for text in texts], use)


def test_a_stored_node():
    records = [node_to_record(node) | {"notes": [], "sources": []} for node in node_catalogue().values()]
    fuzz(read_node_file, [json.dumps(record, indent=1).encode() for record in records], use)
