"""The ranges from which a cluster's addresses and AS numbers are taken."""

import re
from dataclasses import dataclass, fields, replace
from ipaddress import IPv4Network
from typing import Self

from fabric.model.errors import FabricError, quote

UNNUMBERED = "unnumbered"
POOL_TITLES = {
    "loopbacks": "loopback addresses",
    "links": "link addresses",
    "nodes": "node addresses",
    "management": "management addresses",
    "asns": "ASNs",
}
# RFC 6996
PRIVATE_ASNS = (range(64512, 65535), range(4_200_000_000, 4_294_967_295))

_UNUSABLE = tuple(map(IPv4Network, ("0.0.0.0/8", "127.0.0.0/8", "169.254.0.0/16", "224.0.0.0/3")))
_ASNS = re.compile(r"(?:as)?([0-9]{1,10})(?:(?:-|–|\.\.|to)(?:as)?([0-9]{1,10}))?")


@dataclass(frozen=True)
class AddressPools:
    """IPv4 prefixes, and a range of private ASNs. `links`, which are those between switches, may be unnumbered."""

    loopbacks: str = "10.0.0.0/14"
    links: str = "10.64.0.0/10"
    nodes: str = "10.128.0.0/9"
    management: str = "10.16.0.0/12"
    asns: str = "4200000000-4294967294"

    def __post_init__(self) -> None:
        for pool in fields(self):
            object.__setattr__(self, pool.name, _checked(pool.name, getattr(self, pool.name)))

    def changed(self, pool: str, typed: str) -> Self:
        """Set one pool from typed text. An empty text brings back the default."""
        return replace(self, **{pool: typed.strip() or getattr(AddressPools, pool)})

    @property
    def asn_range(self) -> range:
        first, last = map(int, self.asns.split("-"))
        return range(first, last + 1)


def _checked(pool: str, typed: str) -> str:
    text = "".join(typed[:100].lower().split())
    if pool == "asns":
        return _asns(typed, text.replace(",", ""))
    if pool == "links" and text == UNNUMBERED:
        return text
    example = getattr(AddressPools, pool) + f", or {UNNUMBERED}" * (pool == "links")
    start = f"The {POOL_TITLES[pool]} cannot be {quote(typed)}"
    try:
        prefix = IPv4Network(text, strict=False)
    except ValueError:
        prefix = None
    if prefix is None or "/" not in text:
        raise FabricError(f"{start}. Give an IPv4 prefix with its length, such as {example}.")
    if str(prefix.network_address) != text.partition("/")[0]:
        raise FabricError(f"{start}: no /{prefix.prefixlen} starts there. Give {prefix}, or a longer prefix.")
    if unusable := next(filter(prefix.overlaps, _UNUSABLE), None):
        raise FabricError(f"{start}: routers do not forward {unusable}. Give another, such as {example}.")
    return str(prefix)


def _asns(typed: str, text: str) -> str:
    """Read a range of private ASNs. A single number stands for all private ones from there on."""
    if found := _ASNS.fullmatch(text):
        first = int(found[1])
        for private in PRIVATE_ASNS:
            if first in private and (last := int(found[2] or private[-1])) in range(first, private.stop):
                return f"{first}-{last}"
    known = " or ".join(f"{private[0]}-{private[-1]}" for private in PRIVATE_ASNS)
    raise FabricError(f"The ASNs cannot be {quote(typed)}. Give a range of private ones, within {known}.")
