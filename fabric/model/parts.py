"""Every part that a bill can hold, with its planning figures in US dollars. An id says what a part is."""

import json
import re
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from math import ceil, log
from typing import Any, Literal, NamedTuple

from fabric.model.errors import FabricError, quote
from fabric.model.numbers import plain_number
from fabric.model.paths import DATA_DIR
from fabric.model.switches import OWN_SWITCH, switch_catalogue, switch_data, switch_of
from fabric.model.units import listed

Kind = Literal["switch", "cable", "module", "other"]


@dataclass(frozen=True)
class Part:
    """Something with a price. A cable's watts are for both ends. `is_generic` marks a price that a formula gave."""

    id: str
    kind: Kind
    title: str
    price: float
    price_per_m: float = 0
    watts: float = 0
    reach_m: float = float("inf")
    rack_units: int = 0
    is_generic: bool = False
    source: str = ""


class Product(NamedTuple):
    """A vendor's or the user's own module or cable, as a form of the part with the id `part`.

    A module has `numbers`, and a cable `numbers_by_m`: the order code, then any model number.
    The user's own is priced under an id that starts with `id_prefix`.
    """

    part: str
    ends: tuple[str, ...]
    source: str
    vendor: str = ""
    technologies: tuple[str, ...] = ()
    numbers: tuple[str, ...] = ()
    numbers_by_m: tuple[tuple[float, tuple[str, ...]], ...] = ()
    connectors: int | None = None
    reach_m: float = 0
    id_prefix: str = ""


GENERIC, OWN_PART = "GENERIC-", "own-part-"

GPU = Part("gpu", "other", "Whole cluster, per GPU", 50_000, source="Reported for H100: $47,000 to $52,000")
NODE = Part("node", "other", "Whole cluster, per node of no stated type", 25_000)
KWH = Part("kwh", "other", "Electricity, per kWh", 0.10)
OTHER_PARTS = (GPU, NODE, KWH)

_SPEED = r"(\d{1,7}(?:\.\d{1,14})?)g"
_LEGS = r"(?:-x([2-9]|[1-9]\d))?"


@cache
def cable_data() -> dict[str, Any]:
    data: dict[str, Any] = json.loads((DATA_DIR / "cables.json").read_bytes())
    return data


@cache
def products() -> dict[str, list[Product]]:
    """The vendors' modules and cables, by the id of their part."""
    listed: dict[str, list[Product]] = {}
    for record in json.loads((DATA_DIR / "part_numbers.json").read_bytes())["products"]:
        lists: dict[str, Any] = {key: tuple(record.get(key, ())) for key in ("ends", "technologies", "numbers")}
        by_length = record.get("numbers_by_m", {}).items()
        lists["numbers_by_m"] = tuple((plain_number(float(length)), tuple(numbers)) for length, numbers in by_length)
        listed.setdefault(record["part"], []).append(Product(**record | lists))
    return listed


@cache
def _numbers() -> dict[str, tuple[str, str, float]]:
    """Map each vendor's number, as an id, to the product's order code, its part's id and its length."""
    return {
        part_id(number): (numbers[0], product.part, length_m)
        for listed in products().values()
        for product in listed
        for length_m, numbers in product.numbers_by_m or [(0, product.numbers)]
        for number in numbers
    }


def _under_number(number: str, part: Part, length_m: float) -> Part:
    """A part in one form and length, to which a price can be given apart from the others."""
    pieces, title = 1 + ("-PAIR-" in number), f"{part.title}{f', {length_m:g} m' * bool(length_m)} ({number})"
    price = (part.price + part.price_per_m * length_m) * pieces
    return replace(part, id=part_id(number), title=title, price=price, price_per_m=0)


def part_id(text: str) -> str:
    """A name or a part number as an id."""
    return "-".join(text[:100].lower().replace("_", " ").split())


@lru_cache(maxsize=4096)
def part_named(text: str) -> Part:
    """The part with this id or part number."""
    name = part_id(text)
    if other := next((part for part in OTHER_PARTS if part.id == name), None):
        return other
    for switch_id, switch in switch_catalogue().items():
        names = (switch_id, switch_id.partition("-")[2], switch.title, switch.part_number, switch.other_number)
        if name in map(part_id, filter(None, names)):
            return catalogue_switch(switch_id)
    if name.startswith(OWN_SWITCH):
        return Part(name, "switch", name.removeprefix(OWN_SWITCH), 0, source="Your own")
    if name.startswith(OWN_PART):
        return Part(name, "module", name.removeprefix(OWN_PART).upper(), 0, source="Your own")
    if name in _numbers():
        number, part, length_m = _numbers()[name]
        return _under_number(number, part_named(part), length_m)
    priced_as = rf"(?:fibre-[ms]m|[a-z]+-{_SPEED}){_LEGS}"
    if found := re.fullmatch(rf"generic-(?P<part>{priced_as})(?:-[a-z][^ ]*?)??(?:-(?P<m>\d+(?:\.\d+)?)m)?", name):
        return _under_number(name.upper(), part_named(found["part"]), float(found["m"] or 0))
    if name.startswith("generic-"):
        return part_named(name.removeprefix("generic-"))
    if (found := re.fullmatch(rf"switch-([1-9]\d{{0,3}})x{_SPEED}", name)) and float(found[2]):
        return generic_switch(int(found[1]), float(found[2]))
    if found := re.fullmatch(rf"fibre-(mm|sm){_LEGS}", name.replace("fiber", "fibre")):
        return fibre(found[1], int(found[2] or 1))
    if (found := re.fullmatch(rf"({'|'.join(cable_data()['media'])})-{_SPEED}{_LEGS}", name)) and float(found[2]):
        return medium_part(found[1], float(found[2]), int(found[3] or 1))
    raise FabricError(
        f"No part is called {quote(text)}. Use a bill's part or part_number column, such as nvidia-qm9700, "
        "switch-36x200g, dac-800g-x2, mm-400g or fibre-mm."
    )


def _scaled(value: float, gbit_s: float, listed_gbit_s: float) -> float:
    """Scale a price or wattage to another speed. It keeps three digits, as a formula knows no more."""
    return float(f"{value * (gbit_s / listed_gbit_s) ** cable_data()['speed_exponent']:.3g}")


@lru_cache(maxsize=4096)
def generic_switch(ports: int, gbit_s: float) -> Part:
    rule = switch_data()["generic"]
    return Part(
        f"switch-{ports}x{gbit_s:.8g}g",
        "switch",
        f"Generic switch, {ports:,} × {gbit_s:g}G",
        _scaled(ports * rule["price_usd_per_port"], gbit_s, rule["port_gbit_s"]),
        watts=_scaled(ports * rule["watts_per_port"], gbit_s, rule["port_gbit_s"]),
        rack_units=min(ceil(ports / rule["ports_per_rack_unit"]), rule["most_rack_units"]),
        is_generic=True,
        source="Scaled by ports and speed from the QM9700",
    )


@lru_cache(maxsize=256)
def catalogue_switch(text: str) -> Part:
    """The part of the switch that a design's `switch` names."""
    switch = switch_of(text)
    generic = generic_switch(*switch.modes[0][:2])
    lacking = [name for name, value in (("watts", switch.watts), ("height", switch.rack_units)) if value is None]
    remarks = (
        f"{word}: {listed([*names])}" for word, names in (("recalled", switch.recalled), ("generic", lacking)) if names
    )
    return Part(
        switch.id,
        "switch",
        switch.title,
        switch.price_usd or generic.price,
        watts=switch.watts or generic.watts,
        rack_units=switch.rack_units or generic.rack_units,
        is_generic=switch.price_usd is None,
        source="; ".join([switch.source, *remarks]),
    )


def _legs(legs: int) -> tuple[str, str, float]:
    """What a splitter adds to an id and a title, and its factor on the price."""
    if legs == 1:
        return "", "", 1
    return f"-x{legs}", f", {legs}-way splitter", 1 + cable_data()["extra_price_per_leg"] * (legs - 1)


@cache
def fibre(mode: str, legs: int = 1) -> Part:
    record, (suffix, words, factor) = cable_data()["fibres"][mode], _legs(legs)
    prices = (record[key] * factor for key in ("price_usd", "price_usd_per_m"))
    return Part(f"fibre-{mode}{suffix}", "cable", record["title"] + words, next(prices), next(prices))


@lru_cache(maxsize=4096)
def medium_part(medium: str, gbit_s: float, legs: int = 1) -> Part:
    """The module of a medium that has one, or else the whole cable, for a cage of this speed."""
    record = cable_data()["media"][medium]
    nearest = min(map(int, record["speeds"]), key=lambda speed: (round(abs(log(speed / gbit_s)), 9), -speed))
    figures, is_module = record["speeds"][str(nearest)], "fibre" in record
    suffix, words, factor = _legs(1 if is_module else legs)
    splitter_reach_m = figures.get("splitter_reach_m") if legs > 1 and nearest == gbit_s else None
    return Part(
        f"{medium}-{gbit_s:.8g}g{suffix}",
        "module" if is_module else "cable",
        f"{gbit_s:g}G {record['title']} {'module' if is_module else 'cable'}{words}",
        _scaled(figures["price_usd"] * factor, gbit_s, nearest),
        _scaled(figures.get("price_usd_per_m", 0) * factor, gbit_s, nearest),
        _scaled(figures["watts"] * (1 if is_module else 2), gbit_s, nearest),
        splitter_reach_m or figures["reach_m"],
        is_generic=nearest != gbit_s,
        source=figures["source"] if nearest == gbit_s else f"Scaled from the {nearest}G part",
    )
