"""The pages without a browser: many designs, quickly."""

import inspect
import tomllib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from streamlit import config, net_util

from tests.support.browser import ROOT
from tests.support.fabrics import fat_tree_fields
from tests.support.pages import open_app


@pytest.mark.slow
@settings(max_examples=30)
@given(fat_tree_fields(most_radix=64, most_leaves=700), st.sampled_from(["splits", "leaves", "radix"]))
def test_any_link_gives_an_answer_or_a_way_to_one(fields, tab):
    app = open_app(**fields, tab=tab)
    assert not app.exception
    if not app.metric:
        app.button(key="fix nearest").click().run()
    assert not app.exception
    assert len(app.metric) == 6


def test_streamlit_still_has_what_we_set_and_patch():
    sections = tomllib.loads((ROOT / ".streamlit/config.toml").read_text())
    ours = {f"{name}.{key}" for name in ("server", "browser", "client", "runner") for key in sections[name]}
    assert ours <= set(config.get_config_options())
    assert "def get_external_ip" in inspect.getsource(net_util)


def test_a_ratio_button_gives_that_ratio_where_the_nics_are_slower_than_their_ports():
    app = open_app("fat_tree.py", radix=144, link_gbit_s=800, node="dgx-h100", rails=8, nodes=512)
    next(group for group in app.button_group if group.label == "Ratio").set_value(1).run()
    assert app.session_state["session"].workspace.current.down == 96
    assert next(metric.value for metric in app.metric if metric.label == "Oversubscription") == "1:1"
