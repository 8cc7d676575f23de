"""Rotations: fabrics whose groups are each the one before, moved on by one, as in a palmtree.

Traffic to one group then stands for that to all. Nothing is taken from the design: a rotation is used only if
every cable and every demand has been seen to map onto another.
"""

from dataclasses import dataclass

import numpy as np

from fabric.model.numbers import divisors, place_in_group
from fabric.model.wiring import Ints
from fabric.traffic.arrays import Floats, Mask, sum_by
from fabric.traffic.demand import Spread
from fabric.traffic.symmetry import Quotient

# So few destinations are routed in one pass anyway.
FEWEST_TARGETS = 65


@dataclass(frozen=True)
class Rotation:
    """Turning `order` times leads back to the start. `is_first` marks the kinds of switch in the first group.

    Arcs that turn into each other have the same number in `orbit`. It is None where nothing turns.
    """

    order: int
    is_first: Mask
    orbit: Ints | None = None

    def all_round(self, loads: Floats) -> Floats:
        """Turn the arcs' loads towards the first group into their loads towards all groups."""
        return loads if self.orbit is None else sum_by(self.orbit, loads, 0)[self.orbit]


def find_rotation(quotient: Quotient) -> Rotation:
    """The rotation of the highest order that keeps cables and demand, moving each tier's switches on in their order."""
    demand = quotient.demand
    if isinstance(demand, Spread) and np.count_nonzero(demand.receive) >= FEWEST_TARGETS:
        roles = np.empty(quotient.size, dtype=np.int64)
        roles[quotient.kind] = quotient.plane.roles
        tier_size, place = np.bincount(roles)[roles], place_in_group(roles)
        alike = np.stack([demand.send, demand.receive, quotient.members, quotient.cables.degrees])
        # Only where each tier is numbered in one run is a step within it a step in the numbering.
        if (np.diff(roles) >= 0).all():
            for order in reversed(divisors(int(np.gcd.reduce(tier_size)))[1:]):
                if rotation := _checked(quotient, alike, tier_size, place, order):
                    return rotation
    return Rotation(1, np.ones(quotient.size, dtype=bool))


def _checked(quotient: Quotient, alike: Floats, tier_size: Ints, place: Ints, order: int) -> Rotation | None:
    """The rotation of this order, if it is one. `alike` has a column for each kind, which turning must not change."""
    step = tier_size // order
    turns = place // step

    def turned_back(kinds: Ints, times: Ints) -> Ints:
        moved: Ints = kinds - place[kinds] + (place[kinds] - times * step[kinds]) % tier_size[kinds]
        return moved

    in_first = turned_back(np.arange(quotient.size), turns)
    if not np.array_equal(alike, alike[:, in_first]):
        return None
    # Trying one switch's arcs first turns most false orders away at once.
    starts, heads, second = quotient.cables.starts, quotient.cables.head, int(step[0])
    of_second = turned_back(heads[starts[second] : starts[second + 1]], turns[second : second + 1])
    if not np.array_equal(np.sort(of_second), heads[: starts[1]]):
        return None
    # Every kind has as many arcs as its like in the first group. So if each arc turns back into one of those, with as
    # many cables, the two sets of arcs are the same.
    tail, cables = quotient.cables.tail, quotient.cables.weight
    first_arcs = np.flatnonzero(turns[tail] == 0)
    known = tail[first_arcs] * quotient.size + heads[first_arcs]
    keys = in_first[tail] * quotient.size + turned_back(heads, turns[tail])
    orbit = np.minimum(np.searchsorted(known, keys), len(known) - 1)
    if np.array_equal(known[orbit], keys) and np.array_equal(cables[first_arcs][orbit], cables):
        return Rotation(order, turns == 0, orbit)
    return None
