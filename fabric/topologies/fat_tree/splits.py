"""Down:up splits that keep a ratio while the radix changes."""

from fractions import Fraction

from fabric.model.sizing import Sizing
from fabric.model.topology import Topology
from fabric.topologies.fat_tree.sizing import leaf_ports

CLASSIC_RATIOS = (1, 2, 3)


def _split(radix: int, down: int, up: int) -> dict[str, int | None]:
    """Fields for a split, left on auto where auto gives it."""
    return {"down": None if down == radix // 2 else down, "up": None if down + up == radix else up}


def exact_split(radix: int, ratio: int | Fraction) -> dict[str, int | None]:
    """The most ports at exactly `ratio`:1, with any left over idle; the nearest split if none is exact."""
    if times := radix // (ratio.numerator + ratio.denominator):
        return _split(radix, times * ratio.numerator, times * ratio.denominator)
    down = min(radix - 1, max(1, round(radix * ratio / (ratio + 1))))
    return _split(radix, down, radix - down)


def down_ports_per_uplink(sizing: Sizing | None) -> Fraction:
    """The down ports that fill one uplink: more than one where the NICs are slower than their ports."""
    return Fraction(1 / sizing.down_port_share).limit_denominator(16) if sizing else Fraction(1)


def classic_ratio(topology: Topology, per_uplink: Fraction = Fraction(1)) -> int | None:
    down, up = leaf_ports(topology)
    return next((ratio for ratio in CLASSIC_RATIOS if down == ratio * per_uplink * up), None)


def scaled_split(topology: Topology, radix: int) -> dict[str, int | None]:
    """This topology's split, carried over to another radix."""
    if radix == topology.radix or (topology.down is None and topology.up is None):
        return {"down": topology.down, "up": topology.up}
    down, up = leaf_ports(topology)
    idle, ratio = topology.radix - down - up, classic_ratio(topology)
    if ratio and idle <= ratio:
        return exact_split(radix, ratio)
    scale = radix / topology.radix
    new_down = min(radix - 1, max(1, round(down * scale)))
    new_up = min(radix - new_down, max(1, round(up * scale))) if idle else radix - new_down
    return _split(radix, new_down, new_up)
