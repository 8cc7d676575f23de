"""Forms that change a node's facts, or build a new node."""

from collections.abc import Callable
from typing import Any, NamedTuple

import pandas as pd
import streamlit as st

from fabric.model.errors import FabricError, quote
from fabric.model.node import (
    FAST_FROM_GBYTE_S,
    LINK_LABELS,
    MAX_GPUS,
    MAX_NICS,
    MAX_RACK_UNITS,
    MAX_SOCKETS,
    NodeError,
    NodeTopology,
)
from fabric.model.node_text import catalogue_id
from fabric.model.numbers import plain_number
from fabric.model.quantities import read_number
from fabric.model.units import listed
from fabric.nodes.build import LINK_LAYOUTS, LinkRow, build_node, link_rows, row_links, with_links_and_facts
from fabric.nodes.defaults import gpu_models, usual_domain_gpus
from fabric.nodes.revise import confirmed, revise
from fabric.ui import state, text
from fabric.ui.widgets.forms import submit_button
from fabric.ui.widgets.mirror import mirror
from fabric.ui.widgets.node_picker import use_node


class _Number(NamedTuple):
    label: str
    unit: str
    least: float
    most: float
    whole: bool = False

    def read(self, typed: str) -> float:
        value = read_number(typed, self.label, self.least, self.most, unit=self.unit, whole=self.whole)
        return int(value) if self.whole else value


_NUMBERS = {
    "link_gbyte_s": _Number("One GPU link (GB/s)", "GB/s", 0.001, 100_000),
    "link_count": _Number("Parallel links", "link", 1, 1024, whole=True),
    "pcie_gbyte_s": _Number("PCIe (GB/s)", "GB/s", 0.001, 100_000),
    "domain_gpus": _Number("GPUs in a larger domain", "GPU", 1, 100_000, whole=True),
    "nics": _Number("NICs", "NIC", 0, MAX_NICS, whole=True),
    "nic_gbit_s": _Number("NIC speed (Gbit/s)", "Gbit/s", 0.001, 100_000),
    "sockets": _Number("Sockets", "socket", 1, MAX_SOCKETS, whole=True),
    "cores": _Number("Cores", "core", 1, 100_000, whole=True),
    "rack_units": _Number("Height (U)", "U", 0.1, MAX_RACK_UNITS),
    "kw": _Number("Power (kW)", "kW", 0.001, 10_000),
}
_GPUS = _Number("GPUs", "GPU", 1, MAX_GPUS, whole=True)
_NEVER_UNKNOWN = ("link_gbyte_s", "link_count", "nics", "switched")
_WHEN_EMPTY = {"link_gbyte_s": "mixed or none", "link_count": "mixed or none", "domain_gpus": "none"}
_WIRINGS = {True: "Through a switch", False: "Direct"}
_LAYOUTS = dict(zip(LINK_LAYOUTS, ("Through a switch", "Full mesh", "Ring", "None: PCIe only"), strict=True))
_KINDS = {label: kind for kind, label in LINK_LABELS.items()}
# Numbers are text, because a number column does not read a decimal comma.
_COLUMNS = {"gpus": "string", "kind": "string", "gbyte_s": "string", "count": "string", "switched": "bool"}


class _Grid:
    """The boxes of a form. A number may have its unit; a refused one keeps its text, with the reason under it."""

    def __init__(self) -> None:
        self.cells = st.grid(4, min_column_width=170)
        self._refused: list[str] = []

    def number(self, number: _Number, value: float | None, **options: Any) -> float | None:
        """Draw a box and return its number. Only one with a `placeholder` may be left empty, which gives None."""
        shown = "" if value is None else str(plain_number(value))
        cell = self.cells.container(gap="xxsmall")
        typed = cell.text_input(options.pop("label", number.label), shown, **options).strip()
        if typed == shown:
            return value
        try:
            return None if not typed and "placeholder" in options else number.read(typed)
        except FabricError as error:
            cell.error(text.message(str(error)))
            self._refused.append(number.label)
            return value

    def check(self) -> None:
        if self._refused:
            raise FabricError(f"Correct {listed(self._refused)} above.")


def submit_node(label: str, make: Callable[[], NodeTopology], *, is_correction: bool = False) -> None:
    """A form's button, which makes the form's node that of the design."""

    def apply() -> None:
        node = make()
        use_node(node, f"The design's node is now {quote(node.name)}.", is_correction=is_correction)

    submit_button(label, apply, type="primary")


def _facts(node: NodeTopology) -> dict[str, Any]:
    """Gather the facts that the form shows. One that is unknown, or differs between links, is None."""

    def common(name: str) -> Any:
        values = {getattr(link, name) for link in node.links}
        return values.pop() if len(values) == 1 else None

    own = {
        "link_gbyte_s": common("gbyte_s"),
        "link_count": common("count"),
        "switched": common("switched"),
        "nics": len(node.nics),
        "fabric_nics": [index for index, nic in enumerate(node.nics) if nic.fabric],
    }
    return {key: getattr(node, key) for key in ("name", "gpu_model", *_NUMBERS) if key not in own} | own


def gpu_model_question(node: NodeTopology) -> None:
    """Ask for the GPU model, which gives the link speed that topology tools do not print."""
    kinds = {link.kind for link in node.links if not link.typed}
    models = [name for name, model in gpu_models().items() if kinds <= {model.link}]

    def answer(model: str | None) -> None:
        if model:
            use_node(revise(node, gpu_model=model), f"The GPUs are now {model.upper()}.", is_correction=True)

    mirrored = mirror("gpu model", None, answer, node)
    st.selectbox(
        "Which GPU is it?", models, index=None, format_func=str.upper, width=170, placeholder="Model", **mirrored
    )


def domain_question(node: NodeTopology) -> None:
    """Ask whether a tray stands in a rack of one NVLink domain, which topology tools do not print."""

    @state.action
    def answer(gpus: int) -> None:
        use_node(revise(node, domain_gpus=gpus), f"The NVLink domain now has {gpus} GPUs.", is_correction=True)

    rack = usual_domain_gpus(node)
    st.button(f"Yes, {rack} GPUs", type="primary", on_click=answer, args=(rack,))
    st.button("No", on_click=answer, args=(node.gpu_count,))


def edit_form(node: NodeTopology) -> None:
    """Draw the node's facts and links as one form, so that neither button loses what was typed for the other."""

    def edited(*, applies_links: bool) -> NodeTopology:
        grid.check()
        rows = _rows(table, node.gpu_count)
        # Only the links' own button takes a table that was left empty to mean PCIe only.
        has_links = applies_links or rows != link_rows(node)
        result = with_links_and_facts(node, rows, changes) if has_links else revise(node, **changes)
        return confirmed(result, seen=node) if confirms else result

    with st.form(f"edit {hash(node)}"):
        grid = _Grid()
        changes = _changed_facts(node, grid)
        can_confirm = node.assumed and not catalogue_id(node)
        confirms = can_confirm and st.checkbox(
            "These values are right: assume none of them",
            key=f"confirm {hash(node)}",
            help="A value that changes with another, as speeds do with the GPU model, stays assumed.",
        )
        facts_button = st.container()
        table = _links_table(node)
        with facts_button:
            submit_node("Apply the facts", lambda: edited(applies_links=False), is_correction=True)
        submit_node("Apply the links", lambda: edited(applies_links=True), is_correction=True)


def _changed_facts(node: NodeTopology, grid: _Grid) -> dict[str, Any]:
    old = _facts(node)
    new: dict[str, Any] = {}

    def titled(key: str, title: str) -> dict[str, Any]:
        is_assumed = ("wiring" if key == "switched" else key) in node.assumed
        return {"label": title + " (assumed)" * is_assumed, "key": f"fact {key} {hash(node)}"}

    new["name"] = grid.cells.text_input(value=node.name, **titled("name", "Name"))
    new["gpu_model"] = grid.cells.text_input(value=node.gpu_model, **titled("gpu_model", "GPU model")) or None
    for key, number in _NUMBERS.items():
        new[key] = grid.number(
            number, old[key], placeholder=_WHEN_EMPTY.get(key, "unknown"), **titled(key, number.label)
        )
    index = None if old["switched"] is None else list(_WIRINGS).index(old["switched"])
    wiring = grid.cells.selectbox(options=list(_WIRINGS.values()), index=index, **titled("switched", "GPU links"))
    new["switched"] = wiring and wiring == _WIRINGS[True]
    new["fabric_nics"] = st.multiselect(
        options=range(len(node.nics)),
        default=old["fabric_nics"],
        format_func=lambda nic: f"{nic}: {node.nic_label(nic)}",
        **titled("fabric_nics", "NICs on the compute fabric"),
    )
    return {
        key: value for key, value in new.items() if value != old[key] and not (value is None and key in _NEVER_UNKNOWN)
    }


def build_form() -> None:
    def built() -> NodeTopology:
        grid.check()
        return build_node(**values)

    with st.form("build node"):
        grid = _Grid()
        values: dict[str, Any] = {
            "name": grid.cells.text_input("Name of the new node", "My node"),
            "gpus": grid.number(_GPUS, 8),
            "sockets": grid.number(_NUMBERS["sockets"], 2),
            "pcie_gbyte_s": grid.number(_NUMBERS["pcie_gbyte_s"], 63.0),
            "layout": grid.cells.selectbox("GPU links", LINK_LAYOUTS, format_func=_LAYOUTS.__getitem__),
            "link_kind": grid.cells.selectbox(
                "Type of link", list(LINK_LABELS), 1, format_func=LINK_LABELS.__getitem__
            ),
            "link_gbyte_s": grid.number(_NUMBERS["link_gbyte_s"], 25.0),
            "link_count": grid.number(_NUMBERS["link_count"], 18, help="Per pair, or to the switch."),
            "island_gpus": grid.number(_GPUS._replace(label="GPUs per island"), None, placeholder="all"),
            "nics": grid.number(_NUMBERS["nics"]._replace(label="Fabric NICs"), 8),
            "nic_gbit_s": grid.number(_NUMBERS["nic_gbit_s"], 400.0),
        }
        submit_node("Build the node", built)


def _links_table(node: NodeTopology) -> pd.DataFrame:
    column = st.column_config
    cells = [
        (row.gpus, LINK_LABELS[row.kind], str(plain_number(row.gbyte_s)), str(row.count), row.switched)
        for row in link_rows(node)
    ]
    edited: pd.DataFrame = st.data_editor(
        pd.DataFrame(cells, columns=list(_COLUMNS)).astype(_COLUMNS),
        key=f"link rows {hash(node)}",
        alt="The links between GPUs",
        num_rows="dynamic",
        hide_index=True,
        placeholder="",
        column_config={
            "gpus": column.TextColumn("GPUs, such as 0,1 or 0-3"),
            "kind": column.SelectboxColumn("Type", options=list(_KINDS), default=LINK_LABELS["nvlink"]),
            "gbyte_s": column.TextColumn("One link (GB/s)", default="25"),
            "count": column.TextColumn("Parallel links", default="1"),
            "switched": column.CheckboxColumn("Through a switch", default=False),
        },
    )
    st.caption(
        "The GPUs of a row are joined pair by pair, or each has that many links to one switch. A row without GPUs "
        f"is dropped. Links that you type are fast from {FAST_FROM_GBYTE_S} GB/s per pair; PCIe never is. "
        "Either button applies everything that is typed on this tab."
    )
    return edited


def _rows(table: pd.DataFrame, gpu_count: int) -> list[LinkRow]:
    rows = []
    for place, (*cells, switched) in enumerate(table.itertuples(index=False), 1):
        gpus, kind, gbyte_s, links = ("" if pd.isna(cell) else cell.strip() for cell in cells)
        if not gpus:
            continue
        try:
            if not (kind and gbyte_s and links):
                raise NodeError("A cell is empty. Fill it, or delete the row.")
            speed, count = _NUMBERS["link_gbyte_s"].read(gbyte_s), int(_NUMBERS["link_count"].read(links))
            rows.append(LinkRow(gpus, _KINDS[kind], speed, count, pd.notna(switched) and bool(switched)))
            row_links(rows[-1], gpu_count)
        except FabricError as error:
            raise NodeError(f"Row {place}: {error}") from None
    return rows
