"""The switches that ship with the app or that a user describes, and the ways each can present its ports.

A design's `switch` holds a catalogue id, or the user's own switch as one line of JSON, so that it travels with it.
"""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Annotated, Any, Literal, NamedTuple, get_args

from pydantic import BaseModel, Field, ValidationError

from fabric.model.cages import FORM_LANES, INTERFACE_STYLES, Cage
from fabric.model.errors import DesignError, first_fault, quote
from fabric.model.paths import DATA_DIR
from fabric.model.quantities import bare_word, is_unset
from fabric.model.topology import MAX_RADIX

Technology = Literal["infiniband", "ethernet", "slingshot", "omni-path"]
TECHNOLOGY_TITLES = dict(zip(get_args(Technology), ("InfiniBand", "Ethernet", "Slingshot", "Omni-Path"), strict=True))
OWN_SWITCH = "own-switch-"
PART_NUMBER = r"^[A-Za-z0-9][A-Za-z0-9./+_= -]{0,59}$"
_MOST_OWN_CHARACTERS = 1000


class Mode(NamedTuple):
    radix: int
    link_gbit_s: float
    most_split: int

    def __str__(self) -> str:
        return f"{self.radix} × {self.link_gbit_s:g}G"


@dataclass(frozen=True)
class Switch:
    """A model of switch. A cage holds one module or cable. None is a figure that no source gives.

    `extra_cages` are the count, form and speed of those that follow the main ones, such as a management
    switch's uplinks. `reduces` says that it can add up a collective's data itself, as with SHARP.
    """

    id: str
    title: str
    network: str
    cages: int
    cage_gbit_s: float
    links_per_cage: int
    most_links_per_cage: int
    rack_units: int | None
    watts: float | None
    price_usd: float | None
    source: str
    vendor: str = ""
    cage_form: str = ""
    extra_cages: tuple[tuple[int, str, float], ...] = ()
    part_number: str | None = None
    other_number: str = ""
    netbox_slug: str = ""
    interfaces: str = "cumulus"
    reduces: bool = False
    is_searched: bool = False
    recalled: tuple[str, ...] = ()

    @property
    def technology(self) -> str:
        return self.network.lower()

    @property
    def cage(self) -> Cage:
        return Cage.of(self.cage_form, self.cage_gbit_s, self.vendor)

    @property
    def modes(self) -> tuple[Mode, ...]:
        """The ways to present the ports. The first is the switch as it is sold."""
        most = self.most_links_per_cage
        ways = (links for links in (1, 2, 4, 8) if self.links_per_cage <= links <= most)
        return tuple(Mode(self.cages * links, self.cage_gbit_s / links, most // links) for links in ways)

    def modes_for(self, radix: int | None, link_gbit_s: float | None, split: int = 1) -> Iterator[Mode]:
        """Yield the modes that have what is given. None matches any radix or speed."""
        for mode in self.modes:
            if radix in (None, mode.radix) and link_gbit_s in (None, mode.link_gbit_s) and split <= mode.most_split:
                yield mode

    def mode_for(self, radix: int | None, link_gbit_s: float | None, split: int = 1) -> Mode | None:
        return next(self.modes_for(radix, link_gbit_s, split), None)


@cache
def switch_data() -> dict[str, Any]:
    data: dict[str, Any] = json.loads((DATA_DIR / "switches.json").read_bytes())
    return data


@cache
def switch_catalogue() -> Mapping[str, Switch]:
    def switch(name: str, record: dict[str, Any]) -> Switch:
        lists: dict[str, Any] = {"recalled": tuple(record.get("recalled", ()))}
        lists["extra_cages"] = tuple(map(tuple, record.get("extra_cages", ())))
        return Switch(name, **record | lists)

    return {name: switch(name, record) for name, record in switch_data()["switches"].items()}


class OwnSwitch(BaseModel, extra="forbid", defer_build=True, allow_inf_nan=False, str_strip_whitespace=True):
    """What a user says of a switch that the catalogue lacks. Its price is set among the prices."""

    name: Annotated[str, Field(pattern=r"^[^\W_][\w .,()/+-]{0,59}$")]
    """The name on the bill. `Acme X1` is priced as `own-switch-acme-x1`."""
    technology: Technology = "ethernet"
    """`infiniband`, `ethernet`, `slingshot` or `omni-path`."""
    cages: Annotated[int, Field(ge=2, le=MAX_RADIX)]
    """The number of cages."""
    cage_gbit_s: Annotated[float, Field(ge=1, le=100_000)]
    """The speed of a whole cage."""
    cage_form: str = ""
    """The form of a cage, such as `OSFP finned`."""
    links_per_cage: Literal[1, 2, 4, 8] = 1
    """The ports in a cage as the switch is sold: 1, 2, 4 or 8."""
    most_links_per_cage: Literal[1, 2, 4, 8] = 1
    """The most ports in a cage, with breakout."""
    rack_units: Annotated[int | None, Field(ge=1, le=100)] = None
    """The height. Auto: a generic switch's."""
    watts: Annotated[float | None, Field(gt=0, le=1_000_000)] = None
    """The typical power without optics. Auto: a generic switch's."""
    part_number: Annotated[str | None, Field(pattern=PART_NUMBER)] = None
    """The order code."""
    interfaces: str = "cumulus"
    """The style of its interface names."""
    reduces: bool = False
    """Whether it can add up an all-reduce itself, as with SHARP."""


def own_switch_text(record: object) -> str:
    """Check a user's description of a switch, and write it as the one line that a design holds."""
    try:
        own = OwnSwitch.model_validate(record)
    except ValidationError as error:
        keys = ", ".join(OwnSwitch.model_fields)
        raise DesignError(f"In your own switch, {first_fault(error)}. Its keys are {keys}.", "switch") from None
    for key, choices in (("cage_form", ["", *FORM_LANES]), ("interfaces", list(INTERFACE_STYLES))):
        if getattr(own, key) not in choices:
            known = ", ".join(filter(None, choices))
            raise DesignError(f"{key} cannot be {quote(getattr(own, key))}. Choose from: {known}.", "switch")
    most = max(own.links_per_cage, own.most_links_per_cage)
    if most > FORM_LANES.get(own.cage_form, most):
        raise DesignError(f"A {own.cage_form} cage has too few lanes for {most} links. Give fewer.", "switch")
    if own.cages * most > MAX_RADIX:
        raise DesignError(f"{own.cages} cages of {most} links are over {MAX_RADIX:,} ports. Give fewer.", "switch")
    return own.model_dump_json(exclude_defaults=True)


@lru_cache(maxsize=256)
def switch_of(text: str) -> Switch:
    """The switch that a design's `switch` stands for."""
    if not text.startswith("{"):
        return switch_catalogue()[text]
    own = OwnSwitch.model_validate_json(text)
    facts = own.model_dump(exclude={"name", "technology"})
    facts["most_links_per_cage"] = max(own.links_per_cage, own.most_links_per_cage)
    name = OWN_SWITCH + "-".join(re.findall(r"[^\W_]+", own.name.lower()))
    return Switch(name, own.name, TECHNOLOGY_TITLES[own.technology], price_usd=None, source="Your own", **facts)


def technology_of(switch: str | None) -> str | None:
    """`infiniband`, `ethernet` and so on; None for a generic switch."""
    return switch_of(switch).technology if switch else None


def can_reduce(switch: str | None) -> bool:
    """Whether the switch can add up an all-reduce itself. A generic one is taken to."""
    return switch_of(switch).reduces if switch else True


def parse_switch(raw: object) -> str | None:
    """The id of the one switch that `QM9700` or `nvidia-qm9700` names, or an own switch's line; None for a generic."""
    if isinstance(raw, dict):
        return own_switch_text(raw)
    return None if is_unset(raw) else _switch_called(str(raw).strip()[: _MOST_OWN_CHARACTERS + 1])


@lru_cache(maxsize=256)
def _switch_called(text: str) -> str | None:
    if text.startswith("{"):
        try:
            record = json.loads(text)
        except (ValueError, RecursionError):
            raise DesignError("Your own switch's line is cut short or damaged. Copy it again.", "switch") from None
        return own_switch_text(record)
    word, catalogue = bare_word(text[:200]), switch_catalogue()
    if word in ("", "auto", "none", "generic"):
        return None
    holding = [name for name in catalogue if word in bare_word(name)]
    readings = (
        [name for name, switch in catalogue.items() if word in map(bare_word, (name, switch.title))],
        # Stored designs hold short names, which a longer catalogue must not make ambiguous.
        [name for name in holding if name in switch_data()["short_names_first"]],
        [name for name, switch in catalogue.items() if word in map(bare_word, _other_names(switch))],
        holding,
    )
    named = next(filter(None, readings), [])
    if len(named) != 1 or len(word) < 4:
        raise DesignError(
            f"No one switch is called {quote(text)}. Choose from: {', '.join(holding or catalogue)}; "
            "or leave it empty for a generic one.",
            "switch",
        )
    return named[0]


def _other_names(switch: Switch) -> tuple[str, ...]:
    return switch.id.partition("-")[2], switch.title.partition(" ")[2], switch.part_number or "", switch.other_number
