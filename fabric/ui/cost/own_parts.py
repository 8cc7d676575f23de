"""Forms for a switch, module or cable that the catalogue lacks. They are kept in the workspace."""

from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from fabric.model.cages import FORM_LANES, INTERFACE_STYLES, interface_name
from fabric.model.errors import FabricError, quote
from fabric.model.own_parts import CONNECTORS, own_id, own_number, own_product
from fabric.model.parts import Product, part_named
from fabric.model.prices import COLUMNS, Prices, parse_figure
from fabric.model.quantities import read_number
from fabric.model.switches import TECHNOLOGY_TITLES, own_switch_text, switch_of
from fabric.model.units import count
from fabric.physical.bill import Bill
from fabric.ui import state, text
from fabric.ui.widgets.controls import use_switch
from fabric.ui.widgets.forms import submit_button

_GENERIC = "Generic"
# Each box's label, and the unit that may follow a number in it.
_SWITCH_NUMBERS = {
    "cages": ("Cages", ""),
    "cage_gbit_s": ("Gbit/s a cage", "Gbit/s"),
    "rack_units": ("Height (U)", "U"),
    "watts": ("Watts, no optics", "W"),
}


def show_own_parts(bill: Bill | None) -> None:
    left, right = st.columns(2, gap="medium")
    with left:
        _switch_form()
        for line in state.workspace().own_switches:
            switch = switch_of(line)
            _entry(f"{switch.title}, {switch.modes[0]}", switch.id, partial(_remove_switch, line))
    with right:
        _part_form(bill)
        for product in state.workspace().prices.own_products:
            used = sum(line.installed for line in bill.lines if line.article.product == product) if bill else 0
            words = f"{own_number(product)}, {product.part}: {f'{used:,} on the bill' if used else 'not on this bill'}"
            _entry(words, own_id(product), partial(_remove_product, product))


def _entry(words: str, key: str, remove: Any) -> None:
    row = st.container(horizontal=True, vertical_alignment="center", gap="xsmall")
    row.markdown(text.escaped(words))
    row.button("Remove", key=f"remove {key}", on_click=state.action(remove), icon=":material/delete:")


def _switch_form() -> None:
    with st.form("own switch"):
        grid = st.grid(3, min_column_width=120)
        grid.text_input("Switch's name", key="own name", max_chars=60)
        grid.text_input("Part number", key="own part_number", max_chars=60, placeholder="optional")
        grid.text_input("Price", key="own price", placeholder="generic")
        grid.selectbox("Technology", TECHNOLOGY_TITLES, 1, TECHNOLOGY_TITLES.__getitem__, "own technology")
        grid.selectbox("Form of cage", [_GENERIC, *FORM_LANES], key="own cage_form")
        grid.selectbox("Interfaces", INTERFACE_STYLES, format_func=_sample_interface, key="own interfaces")
        for field, (label, _) in _SWITCH_NUMBERS.items():
            grid.text_input(label, key=f"own {field}", placeholder="" if field.startswith("cage") else "generic")
        grid.selectbox("Ports a cage", (1, 2, 4, 8), key="own links_per_cage")
        grid.selectbox("With breakout", (1, 2, 4, 8), 1, key="own most_links_per_cage")
        submit_button("Add the switch and use it", _add_switch)


def _sample_interface(style: str) -> str:
    return interface_name(style, 0, 0, 1)


def _typed(field: str) -> str:
    return str(st.session_state[f"own {field}"] or "").strip()


def _priced(prices: Prices, part: str, **typed: str) -> Prices:
    figures = {column: typed[column] for column in COLUMNS if typed.get(column)}
    return prices.edited({(part, each): parse_figure(each, raw, prices.currency) for each, raw in figures.items()})


def _add_switch() -> None:
    if not all(map(_typed, ("name", "cages", "cage_gbit_s"))):
        raise FabricError("Give the switch a name, its cages and their speed.")
    record: dict[str, object] = {
        key: st.session_state[f"own {key}"] for key in ("links_per_cage", "most_links_per_cage")
    }
    record |= {key: _typed(key) for key in ("name", "part_number", "technology", "interfaces") if _typed(key)}
    record["cage_form"] = _typed("cage_form").removeprefix(_GENERIC)
    for field, (label, unit) in _SWITCH_NUMBERS.items():
        if _typed(field):
            record[field] = read_number(_typed(field), label, 1, 1e6, unit=unit, whole=field in ("cages", "rack_units"))
    line = own_switch_text(record)
    switch, workspace = switch_of(line), use_switch(line, switch_of(line).modes[0])
    others = tuple(other for other in workspace.own_switches if switch_of(other).id != switch.id)
    prices = _priced(workspace.prices, switch.id, price=_typed("price"))
    state.update(replace(workspace, own_switches=(*others, line), prices=prices), f"Added {quote(switch.title)}.")


def _remove_switch(line: str) -> None:
    """Remove one of the user's switches from the list. A design that uses it keeps it."""
    workspace = state.workspace()
    state.update(replace(workspace, own_switches=tuple(each for each in workspace.own_switches if each != line)))


def _part_form(bill: Bill | None) -> None:
    articles = {line.article.title: line.article for line in (bill.lines if bill else ()) if line.part.kind != "switch"}
    with st.form("own part"):
        st.selectbox("A module or cable in place of", articles, key="own like")
        grid = st.grid(2, min_column_width=120)
        grid.text_input("Its part number", key="own number", max_chars=60)
        grid.text_input("Length or reach (m)", key="own metres", help="A cable's length, or a module's reach.")
        grid.text_input("Its price", key="own part price", placeholder="as the one it replaces")
        grid.text_input("Its watts", key="own part watts", placeholder="as the one it replaces")
        forms = {title: (each.part.id, each.ends) for title, each in articles.items()}
        submit_button("Add the part", partial(_add_part, forms), disabled=not articles)


def _add_part(forms: dict[str, tuple[str, tuple[str, ...]]]) -> None:
    if not _typed("number"):
        raise FabricError("Give the part its number.")
    part, ends = forms[_typed("like")]
    record: dict[str, object] = {"number": _typed("number"), "part": part, "form": ends[0], "far_form": ends[-1]}
    if part.startswith("fibre") and ends[0] not in ("", *CONNECTORS):
        raise FabricError("This fibre needs a patch panel or two kinds of connector. Set its price under Prices.")
    if _typed("metres"):
        metres = read_number(_typed("metres"), "Length or reach", 0.1, 10_000, unit="m")
        record["length_m" if part_named(part).kind == "cable" else "reach_m"] = metres
    product, workspace = own_product(record), state.workspace()
    typed = {"price": _typed("part price"), "watts": _typed("part watts")}
    prices = _priced(workspace.prices.with_products([product]), own_id(product), **typed)
    own = count(len(prices.own_products), "part")
    state.update(replace(workspace, prices=prices), f"Added {quote(own_number(product))}: you have {own} of your own.")


def _remove_product(product: Product) -> None:
    prices = state.workspace().prices.without({(own_id(product), column) for column in COLUMNS})
    kept = tuple(each for each in prices.own_products if each != product)
    state.update(replace(state.workspace(), prices=replace(prices, own_products=kept)))
