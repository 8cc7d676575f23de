"""The Cost page's inputs: the design, the site and the prices."""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

import pandas as pd
import streamlit as st

from fabric.formats.saved.price_csv import listed_parts, read_price_csv
from fabric.model.errors import FabricError, quote
from fabric.model.numbers import plain_number
from fabric.model.parts import Part
from fabric.model.prices import (
    CATALOGUE_CURRENCY,
    COLUMNS,
    Column,
    Prices,
    applies,
    parse_currency,
    parse_figure,
    parse_rate,
)
from fabric.model.site import SETTINGS
from fabric.model.units import count, number
from fabric.physical.bill import Bill
from fabric.planning.workspace import Workspace
from fabric.topologies import size_if_possible
from fabric.ui import state, text
from fabric.ui.uploads import file_box
from fabric.ui.widgets.controls import site_box, switch_picker
from fabric.ui.widgets.forms import apply_or_refuse
from fabric.ui.widgets.mirror import mirror

_TITLES: dict[Column, str] = {"price": "Price", "price_per_m": "Per metre", "watts": "Watts"}
_RUNNING = ("spares_percent", "years", "pue")
_REFUSED = "refused price"


class _Refused(NamedTuple):
    prices: Prices
    part: Part
    column: Column
    typed: str
    reason: str


def cost_sidebar(bill: Bill | None) -> None:
    workspace = state.workspace()
    with st.sidebar:
        if pinned := [design.name for design in workspace.pinned]:
            shown = workspace.current.name if workspace.current in workspace.pinned else None
            st.selectbox(
                "Design",
                pinned,
                index=None,
                placeholder="Price a pinned design",
                label_visibility="collapsed",
                **mirror("priced", shown, _open),
            )
        switch_picker(workspace.current)
        floor = bill and bill.floor
        auto = {"rack_kw": floor.rack_plan.rack.kw, "racks_per_row": floor.columns} if floor else {}
        running = st.grid(2, min_column_width=100)
        racks = st.expander("Racks and floor", expanded=state.view("tab") == "floor").grid(2, min_column_width=100)
        for name in SETTINGS:
            with running if name in _RUNNING else racks:
                site_box(name, "site", f"auto: {number(auto[name])}" if name in auto else "auto")


def _open(name: str | None) -> None:
    workspace = state.workspace()
    if name:
        state.update(
            workspace.opened(workspace.pinned[workspace.place_of(name)]), f"Opened {quote(name)}.", undoable=True
        )


def _set_prices(prices: Prices, message: str = "") -> None:
    state.update(replace(state.workspace(), prices=prices), message, undoable=bool(message))


def editor_parts(workspace: Workspace) -> list[Part]:
    """List the parts to price, the current design's first. No price affects the order, so an edited row stays put."""
    planned = replace(workspace, prices=Prices())
    parts = dict.fromkeys([*listed_parts(planned.parts()), *workspace.parts()])
    bought = planned.study(planned.current).bill.quantities() if size_if_possible(planned.current.topology) else {}
    return sorted(parts, key=lambda part: part not in bought)


def price_editor(bill: Bill | None) -> None:
    workspace = state.workspace()
    # A new key empties the table's edits, once they are in the workspace.
    edition = st.session_state.setdefault("price edition", 0)
    prices, parts = workspace.prices, editor_parts(workspace)
    with st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall"):
        with (
            st.form("currency", border=False, width="content"),
            st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall"),
        ):
            keys = [f"{name} {prices.currency} {prices.per_usd}" for name in ("currency", "rate")]
            currency = st.text_input("Currency", prices.currency, max_chars=3, key=keys[0], width=90)
            rate = "" if prices.currency == CATALOGUE_CURRENCY or not prices.per_usd else f"{prices.per_usd:.10g}"
            rate = st.text_input("Per US dollar", rate, placeholder="such as 0.92", key=keys[1], width=130)
            converts = st.form_submit_button("Convert")
        st.space("stretch")
        with st.popover("Load prices", icon=":material/upload:"):
            label = text.escaped("A CSV with the columns part and price; price_per_m, watts and currency are optional.")
            file_box(label, "prices", lambda data: read_price_csv(data, prices), _use_prices)
        planning = Prices(own_products=prices.own_products)
        reset = partial(_set_prices, planning, "Prices are back on the planning assumptions.")
        st.button("Reset prices", on_click=state.action(reset), disabled=prices == planning)
    under_form = st.empty()
    if converts:
        apply_or_refuse(partial(_convert, currency, rate), under_form)
    figures = {column: [_shown(prices, part, column) for part in parts] for column in COLUMNS}
    # A refused figure stays in its cell, with the reason just above, until the prices next change.
    refused, slot = st.session_state.get(_REFUSED), st.empty()
    if refused and refused.prices == prices and refused.part in parts:
        figures[refused.column][parts.index(refused.part)] = refused.typed
        slot.error(text.message(f"{quote(refused.part.title)} keeps its earlier figure. {refused.reason}"))
    quantities = bill.quantities() if bill else {}
    frame = pd.DataFrame(
        {"Part": [part.title for part in parts]}
        | figures
        | {
            "On the bill": [_grouped(quantities.get(part)) for part in parts],
            "Price is": [prices.basis(part) for part in parts],
            "Id": [part.id for part in parts],
            "Source": [part.source for part in parts],
        }
    )
    titles = (f"Price ({prices.currency})", _TITLES["price_per_m"], _TITLES["watts"], "On the bill")
    key = f"prices {edition}"
    st.container(key="price-table").data_editor(
        frame,
        key=key,
        alt="The price and power of each part",
        hide_index=True,
        height="content",
        placeholder="",
        disabled=[column for column in frame if column not in COLUMNS],
        column_config={
            # A number column would drop 27,500 without a word.
            column: st.column_config.TextColumn(title, max_chars=30, alignment="right")
            for column, title in zip((*COLUMNS, "On the bill"), titles, strict=True)
        },
        on_change=_edit,
        args=(key, parts),
    )
    st.caption(
        "Double-click a figure to change it, and type auto to get the assumption back. Your price for a cable holds at "
        "any length, unless you also give one per metre. A cleared figure is missing, not zero: a medium without a "
        "price is avoided where another reaches. Prices travel with the link."
    )


def _grouped(value: float | None) -> str:
    return "" if value is None else f"{plain_number(value):,}"


def _shown(prices: Prices, part: Part, column: Column) -> str:
    return _grouped(prices.figure(part, column)) if applies(column, part) else ""


@state.action
def _edit(key: str, parts: list[Part]) -> None:
    st.session_state["price edition"] += 1
    prices, refused = state.workspace().prices, None
    for row, cells in st.session_state[key]["edited_rows"].items():
        for column, cell in cells.items():
            figure, typed = (parts[row].id, column), (cell or "").strip()
            if typed.lower() == "auto":
                prices = prices.without([figure])
                continue
            try:
                value = parse_figure(column, typed, prices.currency, _TITLES[column]) if typed else None
                prices = prices.edited({figure: value})
            except FabricError as error:
                refused = parts[row], column, typed, str(error)
    st.session_state[_REFUSED] = refused and _Refused(prices, *refused)
    _set_prices(prices)


def _convert(typed_currency: str, typed_rate: str) -> None:
    prices = state.workspace().prices
    currency = parse_currency(typed_currency)
    per_usd = parse_rate(typed_rate.strip(), label="Per US dollar")
    if currency == CATALOGUE_CURRENCY == prices.currency and per_usd not in (None, 1):
        raise FabricError(f"A rate of {per_usd:g} needs a currency other than {currency}. Give its code, such as EUR.")
    own = " Your own were converted at this rate." * (bool(prices.edits) and currency != prices.currency)
    _set_prices(prices.converted(currency, per_usd), f"Prices are now in {currency}.{own}")


def _use_prices(prices: Prices, file_name: str) -> None:
    before = state.workspace().prices
    if before.own_parts - prices.own_parts:
        raise FabricError(
            f"Your prices in {before.currency} cannot be converted to its {prices.currency}. "
            "Give the file a per_usd column, or reset your prices first."
        )
    own = count(len(prices.own_parts), "part")
    _set_prices(prices, f"Loaded {quote(file_name)}, in {prices.currency}: your own figures now cover {own}.")
