"""The workspace JSON, and the list that `evaluate --json` prints."""

import json
from dataclasses import fields, replace
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, StrictInt, ValidationError, create_model

from fabric.model.errors import FabricError, FileError, first_fault, quote
from fabric.model.fields import field_named, parse_threshold
from fabric.model.limits import MAX_DESIGNS_PER_FILE
from fabric.model.prices import Prices
from fabric.model.pricing_record import pricing_record, read_pricing
from fabric.model.site import Site
from fabric.model.sizing import DEFAULT_THRESHOLD
from fabric.model.units import RATE_UNITS, RateUnit
from fabric.planning.design import INPUT_NAMES, Design, chosen_inputs
from fabric.planning.result import RESULT_NAMES, SEARCH_KEYS
from fabric.planning.study import Study
from fabric.planning.workspace import SECTIONS, Workspace

FORMAT = "fabric-planner-workspace"
VERSION = 1


class _Designs(BaseModel):
    """The stored keys, apart from the sections. Designs and prices take every spelling that other files do."""

    model_config = ConfigDict(extra="forbid", defer_build=True)

    format: str
    version: int
    current: dict[str, Any] = {}
    parked: list[Any] = []
    pinned: list[Any] = []
    baseline: Annotated[StrictInt, Field(ge=0)] = 0
    all_to_all_threshold: Any = DEFAULT_THRESHOLD
    unit: RateUnit = RATE_UNITS[0]
    pricing: Any = {}


_SECTION_FIELDS: dict[str, Any] = {each.name: (each.type, each.default) for each in fields(Workspace) if each.metadata}
_Document = create_model("Workspace", __base__=_Designs, **_SECTION_FIELDS)


def write_workspace_json(workspace: Workspace) -> str:
    """Write a workspace with every figure that prices its designs, so that a later catalogue changes no cost."""
    pricing = pricing_record(workspace.prices, workspace.site, workspace.parts())
    return json.dumps(workspace_document(workspace) | {"pricing": pricing}, indent=2, ensure_ascii=False) + "\n"


def workspace_document(workspace: Workspace) -> dict[str, Any]:
    sections = _Document.model_construct(**{name: getattr(workspace, name) for name in SECTIONS})
    return {
        "format": FORMAT,
        "version": VERSION,
        "current": chosen_inputs(workspace.current),
        "parked": [chosen_inputs(design) for design in workspace.parked],
        "pinned": [chosen_inputs(design) for design in workspace.pinned],
        "baseline": workspace.baseline,
        "all_to_all_threshold": workspace.threshold,
        "unit": workspace.unit,
        "pricing": pricing_record(workspace.prices, workspace.site),
        # The first release always wrote these two.
        "naming": {},
        "workload": {},
    } | sections.model_dump(mode="json", include=set(SECTIONS), exclude_defaults=True)


def read_json(text: str, settings: Workspace) -> Workspace:
    """A workspace, a list of designs or one design."""
    try:
        document = json.loads(text, object_pairs_hook=_without_repeats)
    except json.JSONDecodeError as error:
        raise FileError(
            f"Line {error.lineno}, column {error.colno}: this is not valid JSON ({error.msg}). "
            "Mend it there, or save the file again."
        ) from None
    except FileError:
        raise
    except (RecursionError, ValueError):
        raise FileError("This JSON is nested too deeply or holds an absurd number. Save the file again.") from None
    if isinstance(document, dict) and document.keys() & {"format", "version", "pinned", "current"}:
        return read_document(document, settings)
    entries = document if isinstance(document, list) else [document]
    designs = _designs(entries, "Design")
    if not designs:
        raise FileError("The list holds no design. Add one, with fields such as radix and leaves.")
    thresholds = {parse_threshold(e["all_to_all_threshold"]) for e in entries if "all_to_all_threshold" in e}
    if len(thresholds) > 1:
        raise FileError("The designs differ in all_to_all_threshold, and all must share one. Give the same to each.")
    threshold = min(thresholds, default=settings.threshold)
    pricings = [entry["pricing"] for entry in entries if entry.get("pricing")]
    if any(pricing != pricings[0] for pricing in pricings):
        raise FileError("The designs differ in pricing, and all must share one. Give the same to each, or remove it.")
    prices, site = _pricing(pricings[0]) if pricings else (settings.prices, settings.site)
    return replace(settings.holding(designs), threshold=threshold, prices=prices, site=site)


def _pricing(record: object) -> tuple[Prices, Site]:
    try:
        return read_pricing(record)
    except FabricError as error:
        raise FileError(f"Pricing: {error}") from None


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    values: dict[str, Any] = {}
    for key, value in pairs:
        if key in values:
            raise FileError(f"The key {quote(key)} stands twice in one object. Remove one of the two.")
        values[key] = value
    return values


def read_document(document: dict[str, Any], settings: Workspace) -> Workspace:
    """A section that the file lacks comes from `settings`."""
    version = document.get("version")
    if document.get("format") != FORMAT or type(version) is not int or version < 1:
        raise FileError(f"This is not a workspace: it needs format {FORMAT} and a version. Save it from the app.")
    if version > VERSION:
        raise FileError(
            f"This workspace has format version {version}, and this release reads up to {VERSION}. "
            "Update Fabric Planner to open it."
        )
    try:
        stored = _Document.model_validate(document)
    except ValidationError as error:
        raise FileError(f"{first_fault(error)}. Mend it there, or remove it.") from None
    pinned = _designs(stored.pinned, "Pinned design")
    if stored.baseline >= max(1, len(pinned)):
        raise FileError(f"baseline cannot be {quote(stored.baseline)}. Give a pinned design's place, counting from 0.")
    prices, site = _pricing(stored.pricing)
    return Workspace(
        current=_design(stored.current, "The current design", must_wire=False),
        parked=_designs(stored.parked, "Parked design", must_wire=False),
        pinned=pinned,
        baseline=stored.baseline,
        threshold=parse_threshold(stored.all_to_all_threshold),
        unit=stored.unit,
        prices=prices,
        site=site,
        **{name: getattr(stored if document.get(name) else settings, name) for name in SECTIONS},
    )


def _designs(entries: list[Any], noun: str, must_wire: bool = True) -> tuple[Design, ...]:
    if len(entries) > MAX_DESIGNS_PER_FILE:
        raise FileError(f"A file holds at most {MAX_DESIGNS_PER_FILE:,} designs. Split it.")
    return tuple(_design(entry, f"{noun} {number}", must_wire) for number, entry in enumerate(entries, start=1))


def _design(entry: object, place: str, must_wire: bool = True) -> Design:
    if not isinstance(entry, dict):
        raise FileError(f"{place} must be an object of fields such as radix and leaves, not {quote(entry)}.")
    # In a result these keys are figures, which are passed over. Anywhere else that would lose them without a word.
    if entry.keys() & {"pools", "networks"} and "node_count" not in entry:
        raise FileError(
            f"{place} has pools or networks of its own. Put them under its key cluster_spec, or give the file "
            "with --cluster-spec."
        )
    inputs = _without_repeats(
        [
            (key if key in INPUT_NAMES else field_named(key) or key, value)
            for key, value in entry.items()
            if key not in RESULT_NAMES and key not in SEARCH_KEYS
        ]
    )
    remarks = {key: inputs.pop(key) for key in ("note", "comment", "source") if key in inputs}
    try:
        design = Design(**inputs)
        if remarks:
            design = design.replace(notes=dict(design.notes) | remarks)
        return Study(design).design if must_wire else design
    except FabricError as error:
        raise FileError(f"{place}: {error}") from None
