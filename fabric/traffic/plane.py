"""One plane of a wiring as a graph of switches."""

from dataclasses import dataclass, replace
from functools import cached_property

from fabric.model.wiring import Ints
from fabric.traffic.adjacency import Matrix, sparse_matrix
from fabric.traffic.arrays import Floats, Mask, components, sum_by


@dataclass(frozen=True, eq=False)
class Plane:
    """One plane's switches, numbered from 0. `devices`, `links` and `endpoint_links` index the wiring.

    Cable i joins switches `u[i]` (its a side) and `v[i]`. Endpoint j is port `rail[j]` of device
    `node[j]`, on switch `home[j]`; its speed is 0 while its link is down.
    """

    devices: Ints
    roles: Ints
    links: Ints
    u: Ints
    v: Ints
    cable_gbyte_s: Floats
    endpoint_links: Ints
    home: Ints
    node: Ints
    rail: Ints
    endpoint_gbyte_s: Floats

    @property
    def size(self) -> int:
        return len(self.devices)

    def without(self, down: Mask) -> "Plane":
        """The plane once the wiring's links marked in `down` have failed."""
        up, dead = ~down[self.links], down[self.endpoint_links]
        if up.all() and not dead.any():
            return self
        return replace(
            self,
            links=self.links[up],
            u=self.u[up],
            v=self.v[up],
            cable_gbyte_s=self.cable_gbyte_s[up],
            endpoint_gbyte_s=self.endpoint_gbyte_s * ~dead,
        )

    @property
    def is_tiered(self) -> bool:
        """Whether every cable joins two tiers, as in a tree."""
        return bool((self.roles[self.u] != self.roles[self.v]).all())

    @cached_property
    def reached(self) -> Mask:
        """The switches of the connected part that holds the most endpoints."""
        part = components(self.u, self.v, self.size)
        reached: Mask = part == sum_by(part[self.home], self.endpoint_gbyte_s > 0, self.size).argmax()
        return reached

    @cached_property
    def survives(self) -> Mask:
        """The endpoints that are not cut off."""
        return self.reached[self.home] & (self.endpoint_gbyte_s > 0)

    @cached_property
    def survivors_on(self) -> Floats:
        return sum_by(self.home, self.survives, self.size)

    @cached_property
    def capacities(self) -> Matrix:
        """GB/s between each pair of switches."""
        one_way = sparse_matrix((self.cable_gbyte_s, (self.u, self.v)), self.size, self.size)
        return (one_way + one_way.T).tocsr()

    @cached_property
    def shape(self) -> bytes:
        """A key that is equal for planes that are copies of one another."""
        parts = (self.roles, self.u, self.v, self.cable_gbyte_s, self.home, self.endpoint_gbyte_s)
        return b"|".join(part.tobytes() for part in parts)

    def at_switches(self, per_cable: Floats) -> Floats:
        """For each switch, the sum over its cables."""
        return sum_by(self.u, per_cable, self.size) + sum_by(self.v, per_cable, self.size)
