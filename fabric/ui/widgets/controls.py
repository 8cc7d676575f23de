"""Widgets that edit the current design, for any family."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from fabric.formats.saved.presets import presets, published_source
from fabric.model.errors import quote
from fabric.model.numbers import plain_number
from fabric.model.site import SETTINGS
from fabric.model.switches import Mode, switch_catalogue, switch_of
from fabric.model.topology import FIELDS, Topology, field_title
from fabric.model.units import RATE_UNITS, percent
from fabric.planning.design import Design
from fabric.planning.workspace import Workspace
from fabric.topologies import FAMILIES, same_hardware, size_if_possible
from fabric.ui import state
from fabric.ui.widgets.boxes import text_box
from fabric.ui.widgets.mirror import mirror

RADIXES = (*range(2, 65), *range(66, 129, 2), *range(132, 257, 4), *range(288, 1025, 32))
_LINK_SPEEDS_GBIT_S = (10, 25, 40, 50, 56, 100, 200, 400, 800, 1600)


def growing_steps(most: int, unit: int = 1) -> list[int]:
    """Multiples of `unit` up to `most`: each of the first 64, then 16 to every doubling."""
    steps, value = [], 1
    while value * unit < most:
        steps.append(value * unit)
        value += 1 if value < 64 else 1 << (value.bit_length() - 5)
    return [*steps, most]


def panel() -> DeltaGenerator:
    """The sidebar. Its style sheet sets each slider beside its box: columns would slow every run."""
    return st.sidebar.container(key="panel")


def slider_with_box(
    field: str,
    value: float,
    steps: Iterable[float],
    on_change: Callable[[float], None] | None = None,
    label: str = "",
) -> None:
    """A slider over `steps` and the current value, beside a box that takes any exact number."""
    label = label or field_title(field)
    report = on_change or partial(state.set_field, field)
    value, options = plain_number(value), set(steps)
    # A typed value stays on the slider, so that the stops do not shift under a moving thumb.
    if value not in options:
        st.session_state[f"typed {field}"] = value
    options.add(st.session_state.get(f"typed {field}", value))
    st.select_slider(
        label,
        sorted(options) if len(options) > 1 else [value, value + 1],
        format_func=lambda option: f"{option:,}",
        help=FIELDS[field].description,
        **mirror(f"slider {field}", value, report, slides=True),
    )
    # Text, not a number input: it takes 1,024, and a value out of range gets our own message.
    on_typing = partial(_report_typed, field, report=report)
    text_box(f"{label}, exact", f"box {field}", str(value), on_typing, framed=False, label_visibility="collapsed")


def _report_typed(field: str, text: str, report: Callable[[float], None]) -> None:
    report(getattr(state.workspace().current.replace(**{field: text}), field))


def size_by(design: Design, field: str) -> bool:
    """A switch between `field` and nodes; true for nodes. The design says which, unless it gives both."""
    if not (design.nodes and getattr(design, field)):
        st.session_state["by nodes"] = bool(design.nodes)
    by_nodes: bool = st.session_state.get("by nodes", False)

    def switch(choice: str) -> None:
        now = size_if_possible(state.workspace().current.topology)
        if choice == "nodes":
            state.edit(nodes=now.node_count if now else design.nodes or design.radix, **{field: None})
        else:
            state.edit(nodes=None, **{field: now.inputs[field] if now else getattr(design, field)})

    st.radio(
        "Size by",
        [field, "nodes"],
        format_func=lambda choice: f"By {choice}",
        horizontal=True,
        label_visibility="collapsed",
        **mirror("size by", "nodes" if by_nodes else field, switch, field),
    )
    return by_nodes


def nodes_slider(design: Design, largest: Topology, otherwise: int) -> None:
    """Draw a slider up to the nodes of `largest`, or up to `otherwise` if that cannot be wired."""
    sizing = size_if_possible(largest)
    slider_with_box("nodes", design.nodes or 1, growing_steps(sizing.node_count if sizing else otherwise))


def link_speed(design: Design) -> None:
    slider_with_box("link_gbit_s", design.link_gbit_s, _LINK_SPEEDS_GBIT_S, label="Link speed (Gbit/s)")


def optional_fields(design: Design, fields: Sequence[str], resolved: dict[str, int | float | str]) -> None:
    """Two boxes a row. An empty one is on auto, and shows the value that auto took."""
    grid = st.grid(2, min_column_width=100)
    for field in fields:
        value = getattr(design, field)
        with grid:
            text_box(
                field_title(field),
                f"field {field}",
                "" if value is None else str(value),
                partial(state.set_field, field),
                placeholder=f"auto: {resolved[field]:,}" if field in resolved else "auto",
                help=FIELDS[field].description,
            )


def site_box(name: str, page: str, placeholder: str, after_change: Callable[[], None] = lambda: None) -> None:
    """Draw the box of one of the site's settings."""
    title, value = SETTINGS[name]["title"], getattr(state.workspace().site, name)

    def change(typed: str) -> None:
        state.update(replace(state.workspace(), site=state.workspace().site.changed(name, typed, title)))
        after_change()

    shown = "" if value is None else str(value)
    text_box(title, f"{page} {name}", shown, change, placeholder=placeholder, help=SETTINGS[name]["description"])


def preset_picker() -> None:
    by_name = {design.name: design for design in presets() if design.family in state.session().screen.families}
    current = state.workspace().current

    def load(name: str | None) -> None:
        if name:
            source = published_source(by_name[name])
            message = f"Opened {quote(name)}." + (f" Source: {source}." if source else "")
            state.update(state.workspace().opened(by_name[name]), message, undoable=True)

    st.selectbox(
        "Preset",
        list(by_name),
        index=None,
        placeholder="Start from a preset",
        label_visibility="collapsed",
        **mirror("preset", current.name if by_name.get(current.name) == current else None, load),
    )


def unit_switch() -> None:
    st.segmented_control(
        "Bandwidth unit",
        RATE_UNITS,
        required=True,
        label_visibility="collapsed",
        **mirror("unit", state.workspace().unit, lambda unit: state.update(replace(state.workspace(), unit=unit))),
    )


def threshold_slider() -> None:
    threshold = state.workspace().threshold
    st.select_slider(
        "All-to-all threshold",
        sorted({share / 100 for share in range(1, 101)} | {threshold}),
        format_func=lambda share: percent(share) if share == round(share, 2) else f"{share * 100:.10g}%",
        help="A design is fit for all-to-all when each endpoint gets this share of its line rate or more.",
        **mirror(
            "threshold", threshold, lambda new: state.update(replace(state.workspace(), threshold=new)), slides=True
        ),
    )


_GENERIC = "Generic switch"


def _switch_choices() -> dict[str, tuple[str, Mode]]:
    """Map the label of each switch and mode to the two. The user's own come first."""
    workspace = state.workspace()
    in_use = [name for name in [workspace.current.switch] if name and name not in switch_catalogue()]
    choices: dict[str, tuple[str, Mode]] = {}
    for name in (*workspace.own_switches, *in_use, *switch_catalogue()):
        title = switch_of(name).title + " (your own)" * (name not in switch_catalogue())
        choices |= {f"{title}, {mode}": (name, mode) for mode in switch_of(name).modes}
    return choices


def switch_picker(design: Design) -> None:
    choices = _switch_choices()
    labels = {(name, mode.radix): label for label, (name, mode) in choices.items()}
    shown = labels.get((design.switch or "", design.radix), _GENERIC)
    mirrored = mirror("switch", shown, _choose, len(choices))
    st.selectbox("Switch", [_GENERIC, *choices], label_visibility="collapsed", **mirrored)


def _choose(label: str) -> None:
    state.update(state.edited(switch=None) if label == _GENERIC else use_switch(*_switch_choices()[label]))


def use_switch(name: str, mode: Mode) -> Workspace:
    """Put a switch into the design. A tree keeps its ratio, and a shape that no longer fits goes back on auto."""
    topology = state.workspace().current.topology
    changes = {"radix": mode.radix, "link_gbit_s": mode.link_gbit_s, "split": min(topology.split, mode.most_split)}
    chosen = topology.varied(**changes, **FAMILIES[topology.family].fields_at_radix(topology, mode.radix))
    if not size_if_possible(chosen) and size_if_possible(plain := same_hardware(chosen, topology.family)):
        chosen = plain
    return state.edited(switch=name, **chosen.model_dump())
