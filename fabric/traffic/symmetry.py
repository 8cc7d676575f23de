"""Switches that can trade places, merged so that each kind is worked out once."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fabric.model.wiring import Ints
from fabric.traffic.adjacency import Adjacency
from fabric.traffic.arrays import Floats, Hashes, hash_by, hashed, numbered_in_order
from fabric.traffic.demand import Demand
from fabric.traffic.plane import Plane


def _with_neighbours(plane: Plane, own: Hashes, seen_as: Hashes, cable: Hashes) -> Hashes:
    around = hash_by(plane.u, hashed(seen_as[plane.v], cable), plane.size)
    return hashed(own, around + hash_by(plane.v, hashed(seen_as[plane.u], cable), plane.size))


def twins(plane: Plane, own: Hashes) -> Ints:
    """One number for switches with the same `own` hash and the same cables to the same neighbours."""
    identity = hashed(np.arange(plane.size))
    return numbered_in_order(_with_neighbours(plane, own, identity, plane.cable_gbyte_s.view(np.uint64)))


def lookalikes(plane: Plane, own: Hashes, cable: Hashes) -> Ints:
    """One number for switches whose surroundings look the same at any depth (colour refinement).

    In a regular tree these can trade places. In general they cannot.
    """
    kinds = 0
    while kinds < (kinds := len(np.unique(own))):
        own = _with_neighbours(plane, own, own, cable)
    return numbered_in_order(own)


@dataclass(frozen=True, eq=False)
class Quotient:
    """A plane with its twins merged. Twins are never joined to each other, and lie two hops apart.

    Swapping two twins changes neither cables nor demand, so all cables between two kinds carry the
    same load. `cables` counts them.
    """

    plane: Plane
    kind: Ints
    members: Ints
    cables: Adjacency
    demand: Demand
    between_twins: Floats

    @property
    def size(self) -> int:
        return len(self.members)

    def arcs(self, tail: Ints, head: Ints) -> Ints:
        return np.searchsorted(self.cables.tail * self.size + self.cables.head, tail * self.size + head)

    @cached_property
    def cable_arcs(self) -> Ints:
        """For each cable of the plane, its arc from u to v (row 0) and back (row 1)."""
        forward = self.arcs(self.kind[self.plane.u], self.kind[self.plane.v])
        reverse = np.argsort(self.cables.head, kind="stable")
        return np.stack([forward, reverse[forward]])


def merge_twins(plane: Plane, demand: Demand) -> Quotient:
    kind = twins(plane, demand.signature())
    members = np.bincount(kind)
    size = len(members)
    cables = Adjacency.counting(kind[plane.u], kind[plane.v], size)
    return Quotient(plane, kind, members, cables, demand.merged(kind, size), demand.within(kind, size))
