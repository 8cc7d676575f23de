"""The Cost page's check of a vendor's quote."""

from dataclasses import replace
from functools import partial

import streamlit as st

from fabric.formats.quote import read_quote
from fabric.formats.quote_findings_csv import write_findings_csv
from fabric.model.errors import quote
from fabric.model.units import count
from fabric.physical.bill import Bill
from fabric.physical.quote import Quote, QuoteCheck, check_quote
from fabric.ui import state, text
from fabric.ui.uploads import file_box
from fabric.views.cost import quote as words

_LOADED = "quote"
_MOST_ROWS = 200


def show_quote(bill: Bill) -> None:
    if loaded := st.session_state.get(_LOADED):
        file_name, quoted = loaded
        _show_check(check_quote(quoted, bill), file_name)
    else:
        st.markdown(
            "Load a vendor's quote as it came, to see what is missing, short, surplus, incompatible or unknown. "
            "It needs part numbers and quantities; with prices, you can adopt those."
        )
    label = f"{'Another' if loaded else 'A'} quote, as a CSV or a workbook"
    file_box(label, "quote", partial(read_quote, currency=bill.prices.currency), _keep)


def _keep(quoted: Quote, file_name: str) -> None:
    st.session_state[_LOADED] = file_name, quoted
    state.session().notice = None
    state.note_upload(_LOADED, file_name)


def _forget() -> None:
    st.session_state.pop(_LOADED, None)
    state.note_upload(_LOADED, "")


def _show_check(check: QuoteCheck, file_name: str) -> None:
    st.subheader(text.escaped(words.headline(check)), anchor=False)
    with st.container(horizontal=True, gap="xsmall"):
        for label, amount, remark in words.summary(check):
            st.metric(label, text.escaped(amount), delta_description=text.escaped(remark), border=True)
    for note in check.quote.notes:
        st.info(text.message(note, is_about_file=True))
    rows = words.difference_rows(check)
    _show_rows(rows)
    with st.container(horizontal=True, gap="xsmall"):
        st.button(
            "Adopt the quoted prices",
            type="primary",
            disabled=not check.priced,
            on_click=_adopt,
            args=(check, file_name),
        )
        if rows:
            data = partial(write_findings_csv, check)
            st.download_button("Download the findings", data, "quote-findings.csv", "text/csv", on_click="ignore")
        st.button("Put the quote away", on_click=_forget)
    if check.priced:
        with st.expander("Quoted prices against the bill's"):
            _show_rows(words.price_rows(check))
    st.caption(text.message(f"{quote(file_name)}: {check.quote.method} {words.METHOD}", is_about_file=True))


def _show_rows(rows: list[dict[str, str]]) -> None:
    if rows:
        st.html(f'<div class="quote">{words.parts_table(rows[:_MOST_ROWS])}</div>')
    if len(rows) > _MOST_ROWS:
        st.caption(f"These are the first {_MOST_ROWS} of {len(rows):,}.")


@state.action
def _adopt(check: QuoteCheck, file_name: str) -> None:
    workspace = state.workspace()
    prices = replace(check, bill=replace(check.bill, prices=workspace.prices)).adopted_prices()
    message = f"Adopted {count(len(check.priced), 'price')} from {quote(file_name)}."
    state.update(replace(workspace, prices=prices), message, undoable=True)
