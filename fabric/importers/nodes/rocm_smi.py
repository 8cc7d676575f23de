"""`rocm-smi --showtopo` and `--shownodesbw`, alone or together."""

import re

from fabric.importers.nodes.amd_tables import TableName, find_tables, node_from_tables
from fabric.model.node import NodeError, NodeTopology

COMMAND = "rocm-smi --showtopo --shownodesbw"
MARK = re.compile(r"ROCm System Management|between two GPUs|= *Bandwidth *=|\(Topology\) Numa")

_HEADINGS: dict[TableName, str] = {
    "weight": r"Weight\s+between\s+two\s+GPUs[\s=]*",
    "link type": r"Link\s+Type\s+between\s+two\s+GPUs[\s=]*",
    "bandwidth": r"=\s*Bandwidth\s*=[\s=]*",
}
_NUMA = re.compile(r"GPU ?\[?([0-9]{1,3})\]?\s*: *\(Topology\) Numa Node: *([0-9]{1,3})\b")


def read(text: str) -> NodeTopology:
    if re.search(r"Cannot read Link (?:Weight|Type)|\bXXXX\b", text):
        raise NodeError(
            "rocm-smi reported errors or unknown links (XXXX), as it does for partitioned GPUs. "
            "Set the compute partition to SPX first."
        )
    numa_nodes = {int(gpu): int(numa) for gpu, numa in _NUMA.findall(text)}
    return node_from_tables(find_tables(text, _HEADINGS, r"GPU[0-9]+"), numa_nodes)
