"""Turn the links that differ into the fewest moves of one plug each, in an order in which they can be done."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from fabric.planning.audit.links import End, Link, Pair

# Moving a plug to another device costs more than to another port. On a tie the a end stays, as the label names it.
_TO_ANOTHER_DEVICE, _OF_THE_A_END = 1000, 1


class Move(NamedTuple):
    """One cable's plugs, each from where it is at that moment to where it is due.

    With `displaced`, the plug trades places with that cable's. With no `plugs`, the swap before has mended it.
    """

    pair: Pair
    plugs: list[tuple[End, End]]
    displaced: Pair | None = None


class Repairs(NamedTuple):
    """The cables to remove, move and add, in that order: each kind of work frees the ports that the next needs."""

    removed: list[Link]
    moves: list[Move]
    added: list[Link]


def plan_repairs(lacking: Sequence[Link], spare: Sequence[Link]) -> Repairs:
    """`lacking` are designed links that are not there, and `spare` the built ones that are not designed."""
    pairs = [pair for chain in _chains(lacking, spare) for pair in _cheapest_pairs(*chain)]
    pairs += _between_same_devices(lacking, spare)
    mended, reused = ({link.row for link in links} for links in zip(*pairs, strict=True)) if pairs else (set(), set())
    return Repairs(
        [link for link in spare if link.row not in reused],
        list(_in_order(sorted(pairs, key=lambda pair: pair.wanted.row))),
        [link for link in lacking if link.row not in mended],
    )


def _by_port(links: Sequence[Link]) -> dict[End, Link]:
    return {end: link for link in links for end in (link.a, link.b)}


def _chains(lacking: Sequence[Link], spare: Sequence[Link]) -> Iterator[tuple[list[Pair], bool]]:
    """A port has one link of each kind at most, so links that share ports form paths and rings of alternate kinds.

    Each is given as its pairs of neighbours in order, and whether it is a ring.
    """
    at = (_by_port(lacking), _by_port(spare))
    seen = (set[int](), set[int]())
    loose = [(kind, port) for kind in (0, 1) for port in at[kind] if port not in at[1 - kind]]
    for kind, start in [*loose, *((0, link.a) for link in lacking)]:
        port, pairs = start, []
        while (link := at[kind].get(port)) and link.row not in seen[kind]:
            seen[kind].add(link.row)
            port, kind = link.b if port == link.a else link.a, 1 - kind
            if port in at[kind]:
                wanted, found = at[0][port], at[1][port]
                pairs.append(Pair(wanted, found if (found.a == port) == (wanted.a == port) else found.turned()))
        if pairs:
            yield pairs, port == start


def _cost(pair: Pair) -> int:
    ((now, due),) = pair.moves()
    return _TO_ANOTHER_DEVICE * (now.device != due.device) + _OF_THE_A_END * (due == pair.wanted.a)


def _cheapest_pairs(neighbours: list[Pair], is_ring: bool) -> list[Pair]:
    """Every other pair, so that each link is in one. A path of an odd number of links leaves one out."""
    even, odd = neighbours[::2], neighbours[1::2]
    if is_ring:
        return min(even, odd, key=lambda pairs: sum(map(_cost, pairs)))
    if len(even) > len(odd):
        return even
    extra = [0, *accumulate(_cost(before) - _cost(after) for before, after in zip(even, odd, strict=True))]
    left_out = extra.index(min(extra))
    return even[:left_out] + odd[left_out:]


def _between_same_devices(lacking: Sequence[Link], spare: Sequence[Link]) -> list[Pair]:
    """Cables that join the right devices, with both plugs in ports that the design leaves empty."""
    wanted_at, found_at, pairs = _by_port(lacking), _by_port(spare), []
    strays: dict[tuple[str, str], list[Link]] = {}
    for link in reversed(spare):
        if link.a not in wanted_at and link.b not in wanted_at:
            link = min(link, link.turned())
            strays.setdefault((link.a.device, link.b.device), []).append(link)
    for link in lacking:
        one, other = sorted((link.a.device, link.b.device))
        if link.a not in found_at and link.b not in found_at and strays.get((one, other)):
            found = strays[one, other].pop()
            pairs.append(Pair(link, found if found.a.device == link.a.device else found.turned()))
    return pairs


def _in_order(pairs: list[Pair]) -> Iterator[Move]:
    """A plug moves once the plug in its port has gone. Plugs that wait for each other in a ring are swapped."""
    waiting = {pair.moves()[0][0]: pair for pair in pairs}
    for pair in pairs:
        start = port = pair.moves()[0][0]
        queue = []
        while blocked := waiting.pop(port, None):
            queue.append(blocked)
            port = blocked.moves()[0][1]
        if queue and port == start:
            for moved, displaced in pairwise(queue):
                yield Move(moved, [(start, moved.moves()[0][1])], displaced)
            yield Move(queue[-1], [])
        else:
            yield from (Move(moved, moved.moves()) for moved in reversed(queue))
