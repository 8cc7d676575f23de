"""InfiniBand has no legs: a switch split k ways gives each of its ports k numbers, so 19b of a 2-way split is 38."""

import numpy as np

from fabric.model.wiring import Ints, Wiring


def ways_split(wiring: Wiring, split: int) -> Ints:
    """For each device; 1 where no port is split."""
    ways = np.ones(len(wiring.names), dtype=np.int64)
    ways[wiring.b_device[wiring.b_leg > 0]] = split
    return ways


def flat_port(port: Ints, leg: Ints | int, ways: Ints) -> Ints:
    return np.asarray((port - 1) * ways + np.maximum(leg, 1))
