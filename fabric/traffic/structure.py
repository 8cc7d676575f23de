"""Tiers, planes, pods and groups, inferred from links alone where no design names them."""

import numpy as np

from fabric.model.wiring import Ints, Role
from fabric.traffic.adjacency import Adjacency, Matrix
from fabric.traffic.arrays import Mask, components, numbered_in_order, sum_by
from fabric.traffic.plane import Plane

# A spine may hold a management host or two: far fewer than the leaves below it.
_STRAY_HOST_SHARE = 1 / 4
_LOCAL_TRIANGLE_SHARE = 3 / 4


def _neighbours(u: Ints, v: Ints, size: int) -> Matrix:
    return Adjacency.counting(u, v, size).matrix.sign()


def infer_roles(a: Ints, b: Ints, is_switch: Mask) -> Ints:
    """Each device's role: leaves hold the endpoints, spines touch leaves, and cores are the rest."""
    size, cable = len(is_switch), is_switch[a] & is_switch[b] & (a != b)
    hosts = (sum_by(a, ~is_switch[b], size) + sum_by(b, ~is_switch[a], size)) * is_switch
    joined = _neighbours(a[cable], b[cable], size)
    degree = joined.sum(axis=1)
    leaf = (hosts > 0) & ((degree < 2) | (hosts * degree > _STRAY_HOST_SHARE * (joined @ hosts)))
    spine = ~leaf & (joined @ leaf > 0)
    rest = np.flatnonzero(is_switch & ~leaf & ~spine)
    if leaf.any() and len(rest):
        # An empty leaf hangs from the same spines as some other leaf; a core spans several pods.
        shared = (joined[rest] @ joined[:, np.flatnonzero(leaf)]).max(axis=1).toarray().ravel()
        leaf[rest] = (2 * shared > degree[rest]) | (degree[rest] == 0)
    return np.select([~is_switch, leaf, spine], [Role.NODE, Role.LEAF, Role.SPINE], Role.CORE).astype(np.int8)


def infer_planes(a: Ints, b: Ints, is_switch: Mask) -> Ints:
    """Each link's plane. An unconnected part is a plane if it is large and serves the same nodes as the largest."""
    size, cable = len(is_switch), is_switch[a] & is_switch[b]
    part = components(a[cable], b[cable], size)[np.where(is_switch[a], a, b)]
    endpoint, node = is_switch[a] != is_switch[b], np.where(is_switch[a], b, a)
    held = sum_by(part, endpoint, size)
    on_largest = np.zeros(size, dtype=bool)
    on_largest[node[endpoint & (part == held.argmax())]] = True
    is_plane = 2 * sum_by(part, endpoint & on_largest[node], size) > held.max()
    return np.where(is_plane, np.cumsum(is_plane), max(1, is_plane[: held.argmax() + 1].sum()))[part]


def infer_blocks(plane: Plane) -> Ints:
    """Each leaf's pod or group: those that share spines, or else are joined all-to-all. -1 for other switches."""
    u, v, leaf = plane.u, plane.v, plane.roles == Role.LEAF
    inside = leaf[u] != leaf[v]
    if len(u) and not inside.any():
        joined = _neighbours(u, v, plane.size)
        triangles = (joined @ joined).multiply(joined).tocsr()[u, v]
        inside = triangles >= _LOCAL_TRIANGLE_SHARE * triangles.max()
    member = leaf | (np.bincount(plane.home, minlength=plane.size) > 0)
    blocks = np.full(plane.size, -1)
    blocks[member] = numbered_in_order(components(u[inside], v[inside], plane.size)[member])
    return blocks


def with_spines(plane: Plane, blocks: Ints) -> Ints:
    """Extend `blocks` to spines, each of which joins the block of a leaf below it. Cores stay at -1."""
    above = np.full(plane.size, -1)
    np.maximum.at(above, np.concatenate([plane.u, plane.v]), blocks[np.concatenate([plane.v, plane.u])])
    return np.where(blocks < 0, above, blocks)
