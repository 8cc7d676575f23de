"""The interfaces and cables of an installation, in NetBox's columns."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from fabric.formats.wirings.columns import cell_texts
from fabric.model.articles import Article
from fabric.model.numbers import plain_number
from fabric.model.switches import Switch
from fabric.model.wiring import Ints
from fabric.physical.breakouts import Breakouts
from fabric.physical.installation import Ends, Installation, Texts

Columns = dict[str, NDArray[Any] | str]
"""Cells as they stand in a CSV. A text stands for the same cell in every row."""

# By the Gbit/s of one lane.
_INFINIBAND = {10: "qdr", 14: "fdr", 25: "edr", 50: "hdr", 100: "ndr", 200: "xdr"}
# For each form of cage, the most Gbit/s of each of NetBox's types. An empty form is that of a generic cage.
_ETHERNET = {
    "RJ45": {1: "1000base-t", 10: "10gbase-t"},
    "SFP+": {10: "10gbase-x-sfpp"},
    "SFP28": {25: "25gbase-x-sfp28"},
    "QSFP28": {100: "100gbase-x-qsfp28"},
    "QSFP56": {200: "200gbase-x-qsfp56"},
    "QSFP112": {400: "400gbase-x-qsfp112"},
    "QSFP28-DD": {200: "200gbase-x-qsfpdd"},
    "QSFP-DD": {400: "400gbase-x-qsfpdd", 800: "800gbase-x-qsfpdd"},
    "OSFP finned": {400: "400gbase-x-osfp", 800: "800gbase-x-osfp", 1600: "1.6tbase-x-osfp1600"},
    "OSFP flat": {400: "400gbase-x-osfp-rhs", 800: "800gbase-x-osfp", 1600: "1.6tbase-x-osfp1600-rhs"},
}
_ETHERNET[""] = {1: "1000base-t"} | {
    gbit_s: name
    for form in ("SFP+", "SFP28", "QSFP28", "QSFP56", "OSFP finned", "QSFP112")
    for gbit_s, name in _ETHERNET[form].items()
}
_CABLE_TYPES = {"dac": "dac-passive", "acc": "dac-active", "aoc": "aoc", "tp": "cat6a"}
# NetBox has no profile for a cable with more than four links between two cages.
_TRUNKS = {2: "trunk-2c1p", 3: "trunk-4c1p", 4: "trunk-4c1p"} | dict.fromkeys(range(5, 9), "trunk-8c4p")


def interface_type(switch: Switch | None, form: str, gbit_s: float) -> str:
    """NetBox's type for a port on a network of this switch; `other` where NetBox has no name for it."""
    if switch is None or switch.technology == "ethernet":
        types = _ETHERNET.get(form, {})
        return next((types[most] for most in sorted(types) if gbit_s <= most), "other")
    lane_gbit_s = switch.cage.lane_gbit_s or gbit_s / 4
    if switch.technology != "infiniband" or lane_gbit_s not in _INFINIBAND:
        return "other"
    width = "-4x" if gbit_s > 2 * lane_gbit_s or lane_gbit_s < 50 else "-2x" if gbit_s > lane_gbit_s else ""
    return f"infiniband-{_INFINIBAND[int(lane_gbit_s)]}{width}"


def _cable_type(article: Article) -> str:
    if "mode" in article.medium:
        return "mmf" if article.medium == "multimode" else "smf"
    return _CABLE_TYPES[article.part.id.partition("-")[0]]


def texts_of(values: NDArray[Any]) -> Texts:
    """Numbers as cells; 0 gives an empty one."""
    distinct, which = np.unique(values, return_inverse=True)
    return np.array([str(plain_number(value) or "") for value in distinct.tolist()], dtype=object)[which]


def _port_columns(
    installation: Installation, switches: dict[str, Switch | None], side: int, rows: Ints, gbit_s: NDArray[Any]
) -> Columns:
    """One end of some links. Side 0 is the b end, which comes first among a cable's forms."""
    links, items = installation.links, installation.items
    ends: Ends = (links.b, links.a)[side].take(rows)
    places = {item.article.number: place for place, item in enumerate(items)} | {"": -1}
    module = np.array([places[number] for number in installation.module_numbers(ends).tolist()], dtype=np.int64)
    plugged = np.where(module < 0, installation.cables.item[links.cable[rows]], module)
    forms = [("", *item.article.ends)[-1] if side else (*item.article.ends, "")[0] for item in items]
    speeds, which = np.unique(gbit_s, return_inverse=True)
    kinds, kind = np.unique((links.tier[rows] * len(items) + plugged) * len(speeds) + which, return_inverse=True)
    shape = len(installation.tiers), len(items), len(speeds)
    types = [
        interface_type(switches[installation.tiers[tier][0]], forms[item], speeds[speed])
        for tier, item, speed in zip(*np.unravel_index(kinds, shape), strict=True)
    ]
    numbers = cell_texts(np.array([*(f"Module {item.article.number}" for item in items), ""], dtype=object))
    return {
        "device": cell_texts(installation.devices.name)[ends.device],
        "name": cell_texts(ends.interface),
        "type": np.array(types, dtype=object)[kind],
        "speed": np.array([str(round(speed * 10**6)) for speed in speeds.tolist()], dtype=object)[which],
        "description": numbers[module],
    }


def interface_groups(
    installation: Installation, switches: dict[str, Switch | None], breakouts: Breakouts, is_management: NDArray[Any]
) -> list[Columns]:
    """The ports that breakouts start from, their channels, and both ends of the other links, in that order."""
    links, every = installation.links, np.arange(len(installation.links))
    is_leg, cables = breakouts.legs[links.cable] > 0, np.flatnonzero(breakouts.legs)
    first, legs, whole = installation.first_links[cables], every[is_leg], every[~is_leg]
    parents = _port_columns(installation, switches, 0, first, links.speed_gbit_s[first] * breakouts.legs[cables])
    upper, channels, lower = (
        _port_columns(installation, switches, side, rows, links.speed_gbit_s[rows])
        for side, rows in ((0, whole), (0, legs), (1, every))
    )
    port = cell_texts(breakouts.port)
    bound: Columns = {"parent": port[links.cable[legs]], "channel_id": texts_of(breakouts.position[legs])}
    return [
        parents | {"name": port[cables], "channels": texts_of(breakouts.legs[cables])},
        channels | bound | {"type": "channel", "description": ""},
        upper,
        lower | {"mgmt_only": np.array(["false", "true"], dtype=object)[is_management.astype(np.int8)]},
    ]


def cable_columns(installation: Installation, breakouts: Breakouts) -> Columns:
    """Side A is on the upper switch. The ends of a cable of several links are listed in the order of its legs."""
    links, names, first = installation.links, installation.devices.name, installation.first_links
    counts, item, is_breakout = np.bincount(links.cable), installation.cables.item, breakouts.legs > 0
    link_at = np.zeros((len(first), counts.max()), dtype=np.int64)
    link_at[links.cable, breakouts.position - 1] = np.arange(len(links))

    def listed(cells: Texts, is_list: NDArray[np.bool_]) -> Texts:
        """Names hold no comma or quotation mark."""
        lists = cells[link_at[:, 0]]
        for place in range(1, counts.max()):
            longer = np.flatnonzero(is_list & (counts > place))
            lists[longer] += "," + cells[link_at[longer, place]]
        lists[is_list] = '"' + lists[is_list] + '"'
        return lists

    several = counts > 1
    is_twin = several & ~is_breakout
    most = max(counts.max(), breakouts.legs.max()) + 1
    trunks = np.array([_TRUNKS.get(count, "") for count in range(most)], dtype=object)
    fans = np.array([f"breakout-1c{legs}p-{legs}c1p" for legs in range(most)], dtype=object)
    articles = [each.article for each in installation.items]
    types = [_cable_type(article) if article.part.kind == "cable" else "" for article in articles]
    return {
        "side_a_device": names[links.b.device[first]],
        "side_a_type": "dcim.interface",
        "side_a_name": np.where(is_breakout, breakouts.port, listed(links.b.interface, is_twin)),
        "side_b_device": listed(names[links.a.device], several),
        "side_b_type": "dcim.interface",
        "side_b_name": listed(links.a.interface, several),
        "profile": np.where(is_breakout, fans[breakouts.legs], trunks[counts]),
        "type": np.array(types, dtype=object)[item],
        "status": "planned",
        "label": cell_texts(installation.cable_labels),
        "length": texts_of(np.array([article.length_m for article in articles]))[item],
        "length_unit": "m",
        "description": cell_texts(np.array([article.number for article in articles], dtype=object))[item],
    }
