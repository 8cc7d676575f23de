"""Everything a user has open. Immutable, so that a failed change loses nothing."""

# ruff: noqa: RUF009

import json
from collections.abc import Callable, Collection
from dataclasses import dataclass, field, fields, replace
from itertools import count
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, Field

from fabric.jobs.training.job import TrainingJob
from fabric.jobs.workload import Workload
from fabric.model.address_pools import AddressPools
from fabric.model.errors import DesignError, FabricError, printable, quote
from fabric.model.limits import MAX_NAME_CHARACTERS, MAX_PINNED
from fabric.model.node_text import node_catalogue, node_from_text, node_to_text
from fabric.model.parts import OTHER_PARTS, Part, catalogue_switch, part_named
from fabric.model.prices import PLANNING_PRICES, Prices
from fabric.model.site import USUAL_SITE, Site
from fabric.model.sizing import DEFAULT_THRESHOLD
from fabric.model.switches import own_switch_text
from fabric.model.units import RateUnit
from fabric.planning.design import Design
from fabric.planning.study import Study
from fabric.topologies import FAMILIES, same_hardware, size, size_if_possible
from fabric.topologies.naming import Naming

_Value = TypeVar("_Value")
_NodeText = Annotated[str, AfterValidator(lambda text: node_to_text(node_from_text(text)))]
_SwitchText = Annotated[str, AfterValidator(lambda text: own_switch_text(json.loads(text)))]
_Line = Annotated[str, Field(max_length=MAX_NAME_CHARACTERS)]


@dataclass(frozen=True)
class Section:
    """An optional part of a workspace. The link, the JSON, the workbook and the report store it under its field's name.

    `words` name it in messages. `join` takes the user's value and an uploaded one, and gives the value to keep.
    """

    words: str
    default: Any
    join: Callable[[Any, Any], Any]


def _section(words: str, default: _Value, join: Callable[[Any, Any], Any] = lambda _, uploaded: uploaded) -> _Value:
    """Declare a section. Its type may be any hashable one that pydantic can read and write."""
    return field(default=default, metadata={"section": Section(words, default, join)})


def _united(own: tuple[_Value, ...], uploaded: tuple[_Value, ...]) -> tuple[_Value, ...]:
    return tuple(dict.fromkeys(own + uploaded))


@dataclass(frozen=True)
class Workspace:
    """`baseline` is a place in `pinned`. The current design may be one that cannot be wired.

    `parked` holds the design last open on each other design page, so that visiting one loses nothing.
    `own_nodes` holds the text of each node type that the user made and then replaced, so that it can be chosen again.
    """

    current: Design = field(default_factory=Design)
    pinned: tuple[Design, ...] = ()
    baseline: int = 0
    threshold: float = DEFAULT_THRESHOLD
    unit: RateUnit = "GB/s"
    parked: tuple[Design, ...] = ()
    prices: Prices = PLANNING_PRICES
    site: Site = USUAL_SITE
    naming: Naming = _section("naming patterns", Naming())
    addressing: AddressPools = _section("address pools", AddressPools())
    workload: Workload = _section("job mix", Workload())
    training: TrainingJob = _section("training job", TrainingJob())
    own_nodes: tuple[_NodeText, ...] = _section("own node types", (), _united)
    own_switches: tuple[_SwitchText, ...] = _section("own switches", (), _united)
    batch_script: str = _section("batch script", "")
    report_title: _Line = _section("report's title", "")
    report_author: _Line = _section("report's author", "")

    @property
    def designs(self) -> tuple[Design, ...]:
        """What commands work on: the pinned designs, or else the current one."""
        return self.pinned or (self.current,)

    def study(self, design: Design) -> Study:
        """Rated and priced with this workspace's settings. Raises DesignError if it cannot be wired."""
        return Study(design, self.threshold, self.prices, self.site)

    def studies(self) -> list[Study]:
        """Study each of `designs`, to set them side by side. A file may repeat a name, so repeats get a number."""
        designs: dict[str, Design] = {}
        for design in self.designs:
            design = _named_apart(design, designs)
            designs[design.name] = design
        return [self.study(design) for design in designs.values()]

    def alone(self, design: Design) -> "Workspace":
        """One design with these settings, for its own files."""
        return replace(self, current=design, pinned=(), baseline=0, parked=())

    def holding(self, designs: tuple[Design, ...], baseline: int = 0) -> "Workspace":
        """A file's designs, pinned, with these settings."""
        return replace(self, current=designs[baseline], pinned=designs, baseline=baseline, parked=())

    def parts(self) -> list[Part]:
        """List the parts that bear on the price of some design here, and those with figures of the user's own."""
        parts: dict[Part, None] = {}
        for design in (self.current, *self.pinned, *self.parked):
            if size_if_possible(design.topology):
                parts |= dict.fromkeys(self.study(design).bill.parts_considered())
        # An own switch is known in full only from its design, so that comes first.
        others = [*map(catalogue_switch, self.own_switches), *(part_named(name) for (name, _), _ in self.prices.edits)]
        by_id: dict[str, Part] = {}
        for part in (*parts, *others, *OTHER_PARTS):
            by_id.setdefault(part.id, part)
        return list(by_id.values())

    def place_of(self, name: str) -> int:
        for place, design in enumerate(self.pinned):
            if design.name == name:
                return place
        raise FabricError(f"No pinned design is named {quote(name)} any more.")

    def opened(self, design: Design) -> "Workspace":
        """Make this the current design. An own node type of the design that it replaces is kept."""
        by_layout = {_layout(other): other for other in (*self.parked, self.current)}
        node = by_layout.pop(_layout(design), design).node
        kept = (node,) if node and node != design.node and node not in node_catalogue() else ()
        return replace(self, current=design, parked=tuple(by_layout.values()), own_nodes=_united(self.own_nodes, kept))

    def without_own_node(self, node: str | None) -> "Workspace":
        return replace(self, own_nodes=tuple(each for each in self.own_nodes if each != node))

    def turned_to(self, family: str) -> "Workspace":
        """Open the parked design that shares this family's page, or else one with the current switch and nodes."""
        for design in self.parked:
            if _layout(design) == FAMILIES[family].layout:
                return self.opened(design)
        topology = same_hardware(self.current.topology, family)
        topology = topology.varied(nodes=_meant_nodes(self.current))
        if size_if_possible(topology) is None:
            topology = topology.varied(nodes=None)
        return self.opened(self.current.replace(name=None, notes=None, **topology.model_dump()))

    def with_pin(self, design: Design, place: int | None = None) -> "Workspace":
        if len(self.pinned) >= MAX_PINNED:
            raise FabricError(
                f"At most {MAX_PINNED} designs can be pinned. Remove some, or compare more with "
                "the command fabric-planner evaluate."
            )
        place = len(self.pinned) if place is None else min(place, len(self.pinned))
        design = _named_apart(design, {other.name for other in self.pinned})
        baseline = self.baseline + 1 if self.pinned and place <= self.baseline else self.baseline
        return replace(self, pinned=(*self.pinned[:place], design, *self.pinned[place:]), baseline=baseline)

    def without_pin(self, place: int) -> "Workspace":
        baseline = 0 if place == self.baseline else self.baseline - (place < self.baseline)
        return replace(self, pinned=self.pinned[:place] + self.pinned[place + 1 :], baseline=baseline)

    def with_changed_pin(self, place: int, design: Design) -> "Workspace":
        """Replace a pinned design. If it was open, the new one is open instead."""
        before, after = self.pinned[:place], self.pinned[place + 1 :]
        design = _named_apart(design, {other.name for other in before + after})
        changed = replace(self, pinned=(*before, design, *after))
        return changed.opened(design) if self.current == self.pinned[place] else changed

    def renamed(self, place: int, name: str) -> "Workspace":
        return self.with_changed_pin(place, self.pinned[place].replace(name=name))

    def signed(self, title: str | None = None, author: str | None = None) -> "Workspace":
        """Set the title or the author of the report and the workbook. None leaves one as it is."""
        lines: dict[str, Any] = {}
        for name, text in (("title", title), ("author", author)):
            if text is not None:
                if len(text) > MAX_NAME_CHARACTERS:
                    raise FabricError(f"The {name} has {len(text):,} characters. Shorten it to {MAX_NAME_CHARACTERS}.")
                lines[f"report_{name}"] = printable(text).strip()
        return replace(self, **lines)

    def with_settings_of(self, other: "Workspace") -> "Workspace":
        """Lay the settings that `other` has chosen over these. What it leaves at the default stays as it is."""
        sections = {
            name: section.join(getattr(self, name), getattr(other, name))
            for name, section in SECTIONS.items()
            if getattr(other, name) != section.default
        }
        prices, site = self.prices.overlaid(other.prices), self.site.overlaid(other.site)
        return replace(self, threshold=other.threshold, unit=other.unit, prices=prices, site=site, **sections)

    def merged(self, other: "Workspace") -> "Workspace":
        """Take the settings and open designs of `other`, and add those of its pins that are not here."""
        merged = self.with_settings_of(other)
        for design in (*other.parked, other.current):
            merged = merged.opened(design)
        for design in other.pinned:
            if design not in self.pinned:
                merged = merged.with_pin(design)
        return merged if self.pinned else replace(merged, baseline=other.baseline)


SECTIONS: dict[str, Section] = {each.name: each.metadata["section"] for each in fields(Workspace) if each.metadata}


def _layout(design: Design) -> str:
    return FAMILIES[design.family].layout


def _meant_nodes(design: Design) -> int | None:
    """The design's node count. If it cannot be wired, that which it asks for, or that of the nearest possible one."""
    try:
        return size(design.topology).node_count
    except DesignError as error:
        nearest = size_if_possible(design.replace(**error.fix).topology)
        return design.nodes or (nearest.node_count if nearest else None)


def _named_apart(design: Design, taken: Collection[str]) -> Design:
    """Names tell designs apart in tables and charts, so a taken one gets a number."""
    if design.name not in taken:
        return design
    # Counting on from 2 would take quadratic time in a file of thousands of unnamed designs.
    numbers = count(2 if len(taken) <= MAX_PINNED else len(taken) + 1)
    names = (design.name[: MAX_NAME_CHARACTERS - len(f" ({n})")] + f" ({n})" for n in numbers)
    return design.replace(name=next(name for name in names if name not in taken))
