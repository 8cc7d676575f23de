"""Wiring 65,536 endpoints, against building the same graph in networkx.

python -m benchmarks.wiring
"""

import sys
from timeit import repeat

import networkx as nx

import fabric

TARGET = 5


def main() -> int:
    design = fabric.Design(radix=64, nodes=65_536)
    wiring = fabric.wire(design)
    # The peer gets its edges ready-made, and keeps neither ports, speeds nor names.
    edges = list(zip(wiring.a_device.tolist(), wiring.b_device.tolist(), strict=True))
    ours_s = min(repeat(lambda: fabric.wire(design), number=1, repeat=5))
    peer_s = min(repeat(lambda: nx.Graph().add_edges_from(edges), number=1, repeat=5))
    print(
        f"{len(edges):,} links: wire {ours_s * 1000:.0f} ms, networkx {peer_s * 1000:.0f} ms, "
        f"{peer_s / ours_s:.1f}× faster (target {TARGET}×)"
    )
    return 0 if peer_s >= TARGET * ours_s else 1


if __name__ == "__main__":
    sys.exit(main())
