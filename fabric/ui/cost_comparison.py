"""What the compared designs save or cost, and what growing from one to another takes."""

from collections.abc import Sequence
from functools import lru_cache

import streamlit as st

from fabric.charts.cost_tables import growth_table
from fabric.charts.tables import named_sentences
from fabric.cost_lines import growth_sentences
from fabric.physical.break_even import BreakEven, break_even
from fabric.physical.growth import growth_bill, is_growth
from fabric.study import Study
from fabric.ui import text

_growth_bill = lru_cache(maxsize=64)(growth_bill)


def show_cost_comparison(studies: Sequence[Study], baseline: Study) -> None:
    """Each design against the baseline. Another size of the baseline gets a growth bill instead of a break-even."""
    grown, outcomes = [], []
    for study in studies:
        small, large = sorted((baseline, study), key=lambda each: each.sizing.node_count)
        if is_growth(small.bill, large.bill):
            grown.append((small, large))
        elif study is not baseline:
            outcomes.append((study.design.name, break_even(study.bill, baseline.bill)))
    if outcomes:
        st.subheader("Is it worth the money?", anchor=False)
        st.html(named_sentences([(name, each if isinstance(each, str) else each.sentence) for name, each in outcomes]))
        for assumptions in {each.assumptions for _, each in outcomes if isinstance(each, BreakEven)}:
            st.caption(
                text.escaped(
                    f"Against the baseline, at {baseline.bill.priced_at}. {assumptions} Set prices on the Cost page."
                )
            )
    for small, large in grown:
        growth, currency = _growth_bill(small.bill, large.bill), baseline.prices.currency
        st.subheader(f"Growing from {small.sizing.node_count:,} to {large.sizing.node_count:,} nodes", anchor=False)
        words = " ".join(growth_sentences(growth, currency))
        st.html(
            named_sentences([(f"{small.design.name} to {large.design.name}", words)]) + growth_table(growth, currency)
        )
        st.caption("With spares. Moved cables and modules are taken to be reused; labour and downtime are not priced.")
