"""Random nodes, as plain tables that share no code with the product, and as `NodeTopology`."""

from dataclasses import dataclass
from itertools import combinations

from fabric.model.node import Link, Nic, NodeTopology, Place

LEVELS = ["SYS", "NODE", "PHB", "PXB", "PIX"]


@dataclass
class Machine:
    """`paths` holds the GPUs' PCIe paths and then the NICs'; a path starts with the NUMA node."""

    gpus: int
    paths: list[tuple[int, ...]]
    widths: dict[tuple[int, int], int]
    switched: bool

    @property
    def nics(self):
        return len(self.paths) - self.gpus

    @property
    def numa(self):
        return [path[0] for path in self.paths[: self.gpus]]

    def width(self, a, b):
        return self.widths.get((min(a, b), max(a, b)), 0)

    def level(self, a, b):
        return LEVELS[max(depth for depth in range(5) if self.paths[a][:depth] == self.paths[b][:depth])]

    def node(self):
        places = [Place(path[0], path[0], path) for path in self.paths]
        if self.switched:
            links = [Link(tuple(range(self.gpus)), "nvlink", 25, self.widths[0, 1], switched=True)]
        else:
            links = [Link(pair, "nvlink", 25, width) for pair, width in self.widths.items()]
        nics = tuple(Nic(200, place) for place in places[self.gpus :])
        return NodeTopology("Random", tuple(places[: self.gpus]), nics, tuple(links), pcie_gbyte_s=31.5)


def random_machine(rng, gpus=None):
    gpus = gpus or rng.randint(1, 8)
    paths = [tuple(rng.randint(0, 1) for _ in range(4)) for _ in range(gpus + rng.randint(0, 4))]
    pairs = list(combinations(range(gpus), 2))
    if gpus > 2 and rng.random() < 0.15:
        return Machine(gpus, paths, dict.fromkeys(pairs, rng.choice([8, 12, 18])), switched=True)
    density = rng.choice([0, 0.15, 0.3, 0.5, 0.8, 1])
    widths = {pair: rng.choice([1, 1, 2, 4]) for pair in pairs if rng.random() < density}
    return Machine(gpus, paths, widths, switched=False)
