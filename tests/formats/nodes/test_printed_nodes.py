"""Random nodes, printed in each format, damaged, and read back."""

import random
import textwrap
from functools import partial
from itertools import combinations

import pytest

from fabric.formats.nodes import read_node
from fabric.model.node import NodeError
from fabric.model.node_text import node_from_text, node_to_text
from fabric.nodes.bandwidth import fast_pairs, pair_links
from tests.support import node_printers as printers
from tests.support.random_nodes import random_machine

TABLES = {
    "nvidia-smi": printers.nvidia_smi,
    "old nvidia-smi": partial(printers.nvidia_smi, old=True),
    "showtopo": printers.rocm_showtopo,
    "shownodesbw": printers.rocm_shownodesbw,
    "both rocm-smi": lambda machine: printers.rocm_showtopo(machine) + printers.rocm_shownodesbw(machine),
    "amd-smi": printers.amd_smi,
}
FORMATS = TABLES | {
    "amd-smi JSON": printers.amd_smi_json,
    "amd-smi JSON, early": printers.early_amd_smi_json,
    "amd-smi CSV": printers.amd_smi_csv,
    "showtopo JSON": printers.rocm_smi_json,
    "XML": printers.nccl_xml,
    "hwloc XML": printers.hwloc_xml,
}
# These lose the line breaks, or join other text to the first heading.
NO_CSV = ("one line", "HTML", "in a string in a string")


def machines(seed, amount):
    rng = random.Random(seed)
    return [random_machine(rng) for _ in range(amount)]


@pytest.mark.parametrize("tool", FORMATS)
def test_a_printed_node_is_read_back(tool):
    for machine in machines(tool, 60):
        node = read_node(FORMATS[tool](machine))
        assert node.gpu_count == machine.gpus
        assert fast_pairs(node) == sorted(machine.widths)
        assert node.links_known == ("XML" not in tool or bool(machine.widths) or machine.gpus == 1)
        if "showtopo" not in tool:
            assert {pair: link.count for pair, link in pair_links(node).items()} == machine.widths
        if not tool.startswith(("amd-smi", "shownodesbw")):
            assert [place.numa for place in node.gpus] == machine.numa
        if "nvidia" in tool or "XML" in tool:
            assert len(node.nics) == machine.nics
        assert node_from_text(node_to_text(node)) == node


@pytest.mark.parametrize("printer", [printers.nvidia_smi, printers.hwloc_xml])
def test_every_pcie_level_is_kept(printer):
    for machine in machines("levels", 150):
        node = read_node(printer(machine))
        places = [*node.gpus, *(nic.place for nic in node.nics)]
        for a, b in combinations(range(len(places)), 2):
            assert machine.width(a, b) or places[a].level_to(places[b]) == machine.level(a, b)
        assert any(link.switched for link in node.links) or not machine.switched


@pytest.mark.slow
@pytest.mark.parametrize("tool", FORMATS)
def test_damage_to_the_layout_changes_nothing(tool):
    for name, damage in (printers.TABLE_DAMAGE if tool in TABLES else printers.DAMAGE).items():
        for machine in machines(tool + name, 0 if "CSV" in tool and name in NO_CSV else 6):
            text = FORMATS[tool](machine)
            assert read_node(damage(text)) == read_node(text), name


@pytest.mark.parametrize("tool", FORMATS)
def test_a_text_cut_anywhere_is_refused_or_has_the_right_links(tool):
    rng = random.Random(tool)
    refused = 0
    for machine in machines(tool, 15):
        text = FORMATS[tool](machine)
        for length in rng.choices(range(30, len(text)), k=25):
            try:
                node = read_node(text[:length])
            except NodeError as error:
                assert all(tool in str(error) for tool in ("nvidia-smi", "rocm-smi", "amd-smi", "lstopo", "NCCL"))
                refused += 1
            else:
                assert (node.gpu_count, fast_pairs(node)) == (machine.gpus, sorted(machine.widths)), text[:length]
    assert refused > 100


@pytest.mark.parametrize("tool", TABLES)
def test_lines_cut_off_at_the_right_are_refused_or_lose_no_device(tool):
    refused = 0
    for machine in machines(tool, 12):
        text = TABLES[tool](machine).expandtabs(8)
        whole = read_node(text)
        for columns in range(24, 140, 4):
            try:
                node = read_node("\n".join(line[:columns] for line in text.splitlines()))
            except NodeError:
                refused += 1
            else:
                assert (node.gpu_count, len(node.nics)) == (whole.gpu_count, len(whole.nics)), columns
    assert refused


@pytest.mark.parametrize("tool", TABLES)
def test_wrapped_rows_keep_their_links(tool):
    for machine in machines(tool, 20):
        text = TABLES[tool](machine)
        lines = [textwrap.fill(line, 72, break_on_hyphens=False) for line in text.split("\n")]
        assert read_node("\n".join(lines)).links == read_node(text).links


@pytest.mark.parametrize("tool", FORMATS)
def test_two_machines_in_one_paste_are_refused(tool):
    text = "\n".join(FORMATS[tool](random_machine(random.Random(0), gpus=gpus)) for gpus in (2, 4))
    with pytest.raises(NodeError, match="differ"):
        read_node(text)
