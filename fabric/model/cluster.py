"""What a design says of its other pools and networks. It holds this as one line of JSON, so that it travels with it."""

import json
import re
from collections import Counter
from functools import lru_cache
from typing import Annotated, Any, NamedTuple, Self

from pydantic import BaseModel, BeforeValidator, Field, ValidationError, field_validator

from fabric.model.errors import DesignError, FabricError, first_fault, quote
from fabric.model.limits import MAX_NETWORKS, MAX_POOL_NODES, MAX_POOLS
from fabric.model.numbers import plain_number
from fabric.model.quantities import bare_word, is_auto, is_unset, read_number
from fabric.model.switches import parse_switch

COMPUTE, STORAGE, IN_BAND, OUT_OF_BAND = ROLES = ("compute", "storage", "in-band", "out-of-band")
MAIN_POOL = "node"
"""The pool that a design's flat fields describe."""
PDU = "pdu"
CLUSTER_FIELDS = {
    "cluster_blueprint": "An architecture that adds its networks and servers, and sets what the design leaves on auto.",
    "cluster_spec": "Pools and networks that add to the blueprint's or change them, as JSON.",
}

SPEC_HELP = {
    "name": "A pool's servers are named after it, as in cpu-001.",
    "kind": "A kind of server or a node type, which gives an assumed height, power and ports.",
    "nodes": "The number of servers. 0 removes a blueprint's pool.",
    "rack_units": "The height of a server.",
    "kw": "The power of a server.",
    "ports": "A server's ports for each role, and their Gbit/s, as in 2x200. 0 is none.",
    "oversubscription": "Down ÷ up by bandwidth, as in 3:1. A pool with a ratio of its own gets leaves of its own.",
    "rails": "The compute leaves that a server's ports are dealt over.",
    "gbyte_s_per_gpu": "Sizes a storage pool: what it must deliver for each GPU.",
    "gbyte_s": "What one storage server delivers.",
    "roles": f"Any of {', '.join(ROLES)}. No role removes a blueprint's network.",
    "switch": "A catalogue id, or your own switch.",
    "spine_switch": "Another model for the spines.",
    "redundancy": "The leaves that a server's ports are dealt over, and the fewest spines.",
    "leaves": "The number of leaves. Auto: the fewest that hold all ports at the ratio.",
    "spines": "The number of spines. Auto: the fewest that wire evenly.",
    "spineless": "Whether a small network may be two switches that are joined directly.",
    "site_gbit_s": "Bandwidth for the site's own network, which is kept free as 100G ports and not cabled.",
}
"""The keys of a pool and of a network."""

_MOST_CHARACTERS = 20_000
_MOST_PORTS = 64
_OTHER_WORDS = {"inband": IN_BAND, "outofband": OUT_OF_BAND, "oob": OUT_OF_BAND, COMPUTE: COMPUTE, STORAGE: STORAGE}


class Ports(NamedTuple):
    """A server's ports for one role."""

    amount: int
    gbit_s: float

    def __str__(self) -> str:
        return f"{self.amount}x{self.gbit_s:g}" if self.amount else "0"


def parse_ports(raw: object) -> Ports:
    """`2x200`, `2 × 200G`, or `200G` for one port. `0` and `none` are no port."""
    text = str(raw).strip().lower()[:60]
    if text in ("0", "none", "-", "no"):
        return Ports(0, 0)
    found = re.fullmatch(r"(?:(\d+)\s*[x×*]\s*)?(\d+(?:[.,]\d)?)\s*(g|gbe|gb/s|gbps|gbit(?:/s)?)?", text)
    # A bare 2 could be two ports or 2 Gbit/s.
    if found and (found[1] or found[3] or float(found[2].replace(",", ".")) >= 10):
        ports = Ports(int(found[1] or 1), float(found[2].replace(",", ".")))
        if ports.amount <= _MOST_PORTS and 0.1 <= ports.gbit_s <= 100_000:
            return ports
    raise FabricError(f"{quote(raw)} cannot be ports. Give up to {_MOST_PORTS} and their Gbit/s, as in 2x200, or 0")


def role_named(text: str) -> str:
    """`In band` and `OOB` are roles. Any other word stays as it is."""
    return _OTHER_WORDS.get(bare_word(text), text.strip())


def _name(raw: object) -> str:
    name = re.sub(r"\s+", "-", str(raw).strip())
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_-]{0,29}", name) or raw is None:
        raise FabricError(
            f"{quote(raw)} cannot start a host name. Give a letter, then up to 29 letters, digits or hyphens"
        )
    return name


def _number(least: float, most: float, unit: str = "", *, whole: bool = False) -> BeforeValidator:
    def read(raw: object) -> float | None:
        if is_auto(raw):
            return None
        return plain_number(read_number(raw, "It", least, most, unit=unit, whole=whole))

    return BeforeValidator(read)


def _ratio(raw: object) -> float | None:
    """Read an oversubscription such as `3`, `3:1` or `4:3`."""
    if is_auto(raw):
        return None
    down, _, up = str(raw).partition(":")
    ratio = read_number(down, "It", 0.01, 1000) / read_number(up or 1, "It", 0.01, 1000)
    if not 1 <= ratio <= 1000:
        raise FabricError(f"It cannot be {quote(raw)}. Give down:up from 1:1 to 1000:1")
    return plain_number(ratio)


Name = Annotated[str, BeforeValidator(_name)]
Ratio = Annotated[float | None, BeforeValidator(_ratio)]
SwitchText = Annotated[str | None, BeforeValidator(parse_switch)]


class _Entry(BaseModel, extra="forbid", frozen=True, defer_build=True):
    """A named pool or network. None leaves a value to the blueprint, the kind or the default."""

    name: Name

    def overlaid(self, other: Self) -> Self:
        return self.model_copy(update={key: value for key, value in other if value is not None})


class PoolSpec(_Entry, frozen=True):
    """Like servers. `ports` go by role, or by a network's name. `gbyte_s` is what one storage server delivers."""

    kind: Annotated[str | None, Field(max_length=60)] = None
    nodes: Annotated[int | None, _number(0, MAX_POOL_NODES, "node", whole=True)] = None
    rack_units: Annotated[float | None, _number(0.05, 200, "U")] = None
    kw: Annotated[float | None, _number(0.001, 20_000, "kW")] = None
    ports: dict[str, str] | None = None
    oversubscription: Ratio = None
    rails: Annotated[int | None, _number(1, _MOST_PORTS, whole=True)] = None
    gbyte_s_per_gpu: Annotated[float | None, _number(0.001, 1000, "GB/s")] = None
    gbyte_s: Annotated[float | None, _number(0.01, 100_000, "GB/s")] = None

    @field_validator("ports", mode="before")
    @classmethod
    def _canonical_ports(cls, raw: object) -> object:
        if not isinstance(raw, dict):
            return raw
        given = {role_named(str(key)[:60]): value for key, value in raw.items() if value not in (None, "")}
        return {key: str(parse_ports(value)) for key, value in given.items()} or None

    def overlaid(self, other: Self) -> Self:
        ports = (self.ports or {}) | (other.ports or {})
        return super().overlaid(other).model_copy(update={"ports": ports or None})


class NetworkSpec(_Entry, frozen=True):
    """Switches that carry some roles. With no role, a blueprint's network is left out.

    `redundancy` is the leaves that a server's ports are dealt over, and the fewest spines. `spineless` lets a small
    network be two switches joined directly. `site_gbit_s` keeps 100G ports free for the site's own network.
    """

    roles: tuple[str, ...] | None = None
    switch: SwitchText = None
    spine_switch: SwitchText = None
    oversubscription: Ratio = None
    redundancy: Annotated[int | None, _number(1, 8, whole=True)] = None
    leaves: Annotated[int | None, _number(1, 20_000, whole=True)] = None
    spines: Annotated[int | None, _number(0, 1024, whole=True)] = None
    spineless: bool | None = None
    site_gbit_s: Annotated[float | None, _number(0, 10_000_000, "Gbit/s")] = None

    @field_validator("name")
    @classmethod
    def _role_as_name(cls, name: str) -> str:
        return name.lower() if name.lower() in ROLES else name

    @field_validator("roles", mode="before")
    @classmethod
    def _known_roles(cls, raw: object) -> object:
        words = re.split(r"[,;+]| and ", raw) if isinstance(raw, str) else raw
        if not isinstance(words, list | tuple):
            return raw
        roles = {role_named(str(word)) for word in words} - {"", "none"}
        if unknown := sorted(roles - set(ROLES)):
            raise FabricError(f"{quote(unknown[0])} is not a role. Choose from: {', '.join(ROLES)}")
        return tuple(role for role in ROLES if role in roles)


class ClusterSpec(BaseModel, extra="forbid", frozen=True, defer_build=True):
    pools: Annotated[tuple[PoolSpec, ...], Field(max_length=MAX_POOLS)] = ()
    networks: Annotated[tuple[NetworkSpec, ...], Field(max_length=MAX_NETWORKS)] = ()

    @field_validator("pools", "networks")
    @classmethod
    def _named_once(cls, entries: tuple[_Entry, ...]) -> tuple[_Entry, ...]:
        for name, times in Counter(entry.name.lower() for entry in entries).items():
            if times > 1:
                raise FabricError(f"{times} are named {quote(name)}. Give each a name of its own")
        return entries

    def overlaid(self, other: "ClusterSpec") -> "ClusterSpec":
        """Lay another spec over this one. Entries of the same name are merged, and the others are added."""

        def merged(mine: tuple[Any, ...], theirs: tuple[Any, ...]) -> tuple[Any, ...]:
            by_name = {entry.name: entry for entry in mine}
            for entry in theirs:
                by_name[entry.name] = by_name[entry.name].overlaid(entry) if entry.name in by_name else entry
            return tuple(by_name.values())

        lists = {"pools": merged(self.pools, other.pools), "networks": merged(self.networks, other.networks)}
        return self.model_copy(update=lists)


def parse_cluster_spec(raw: object) -> str | None:
    """The one line that a design holds, from JSON text or from what it reads as. None if it says nothing."""
    if is_unset(raw):
        return None
    return _canonical(raw if isinstance(raw, str) else json.dumps(raw, default=str))


@lru_cache(maxsize=256)
def _canonical(text: str) -> str | None:
    example = '{"pools": [{"name": "cpu", "nodes": 200, "ports": {"compute": "1x200"}}]}'.replace('"', "'")
    if len(text) > _MOST_CHARACTERS:
        raise DesignError(f"cluster_spec has more than {_MOST_CHARACTERS:,} characters. Shorten it.", "cluster_spec")
    try:
        record = json.loads(text.translate({0x201C: '"', 0x201D: '"', 0xA0: " ", 0xFEFF: None}))
    except (ValueError, RecursionError) as error:
        where = f" at line {error.lineno}, column {error.colno}" if isinstance(error, json.JSONDecodeError) else ""
        raise DesignError(
            f"cluster_spec is not JSON{where}. Write it, with double quotes, like {example}.", "cluster_spec"
        ) from None
    try:
        spec = ClusterSpec.model_validate(record)
    except ValidationError as error:
        raise DesignError(_fault(error, record), "cluster_spec") from None
    plain = json.loads(spec.model_dump_json(exclude_defaults=True), parse_float=lambda x: plain_number(float(x)))
    return json.dumps(plain, separators=(",", ":")) if plain else None


def _fault(error: ValidationError, record: Any) -> str:
    fault = error.errors()[0]
    if len(fault["loc"]) < 3:
        return f"cluster_spec holds lists of pools and networks. {first_fault(error).removesuffix('.')}."
    section, place, key = fault["loc"][:3]
    name, cause = record[section][place].get("name", int(place) + 1), fault["msg"].removeprefix("Value error, ")
    cause = cause.replace("Give It as ", "Give ")
    if fault["type"] == "extra_forbidden":
        keys = (PoolSpec if section == "pools" else NetworkSpec).model_fields
        cause = f"There is no such key. Choose from: {', '.join(keys)}"
    return f"{str(section)[:-1].capitalize()} {quote(name)}, {quote(key)}: {cause.removesuffix('.')}."


@lru_cache(maxsize=256)
def cluster_spec_of(text: str | None) -> ClusterSpec:
    return ClusterSpec.model_validate_json(text or "{}")
