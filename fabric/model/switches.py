"""The switches that ship with the app, and the ways each can present its ports."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

from fabric.model.errors import DesignError, quote
from fabric.model.paths import DATA_DIR


class Mode(NamedTuple):
    radix: int
    link_gbit_s: float
    most_split: int

    def __str__(self) -> str:
        return f"{self.radix} × {self.link_gbit_s:g}G"


@dataclass(frozen=True)
class Switch:
    """A cage holds one module or cable. None is a figure that no source gives."""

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
    recalled: tuple[str, ...] = ()

    @property
    def modes(self) -> tuple[Mode, ...]:
        """The switch as it is sold comes first."""
        most = self.most_links_per_cage
        ways = (links for links in (1, 2, 4, 8) if self.links_per_cage <= links <= most)
        return tuple(Mode(self.cages * links, self.cage_gbit_s / links, most // links) for links in ways)

    def mode_for(self, radix: int | None, link_gbit_s: float | None, split: int = 1) -> Mode | None:
        """The first mode that has what is given."""
        for mode in self.modes:
            if radix in (None, mode.radix) and link_gbit_s in (None, mode.link_gbit_s) and split <= mode.most_split:
                return mode
        return None


@cache
def switch_data() -> dict[str, Any]:
    data: dict[str, Any] = json.loads((DATA_DIR / "switches.json").read_bytes())
    return data


@cache
def switch_catalogue() -> Mapping[str, Switch]:
    return {
        name: Switch(**record | {"recalled": tuple(record.get("recalled", ()))})
        for name, record in switch_data()["switches"].items()
    }


def parse_switch(raw: object) -> str | None:
    """The id of the one switch that `QM9700` or `nvidia-qm9700` names; None for a generic switch."""
    word = _squeezed(str(raw))
    if raw is None or raw != raw or word in ("", "auto", "none", "generic"):
        return None
    catalogue = switch_catalogue()
    named = [name for name, switch in catalogue.items() if word in _squeezed(name) or word == _squeezed(switch.title)]
    if len(named) != 1 or len(word) < 4:
        raise DesignError(
            f"No one switch is called {quote(raw)}. Choose from: {', '.join(named or catalogue)}; "
            "or leave it empty for a generic one.",
            "switch",
        )
    return named[0]


def _squeezed(text: str) -> str:
    return re.sub(r"[\s_-]", "", text[:200].lower())
