"""Every page, on random designs, with random legal and illegal values in its link and its controls.

SEEDS=50 tries more.
"""

import os
import random
import re

import pytest

from fabric import Design
from fabric.jobs.workload import Workload
from fabric.model.node_text import node_catalogue
from fabric.model.switches import switch_catalogue
from fabric.topologies import FAMILIES, size_if_possible
from fabric.traffic.scenario import PATTERNS, ROUTINGS
from fabric.ui.screens import SCREENS
from tests.support.pages import link_to, open_app

DESIGNS = (
    {"radix": 2, "leaves": 1},
    {"nodes": 1},
    {"radix": 16, "leaves": 40, "down": 12, "planes": 2},
    {"radix": 64, "nodes": 64, "link_gbit_s": 0.1, "split": 16},
    {"radix": 1024, "nodes": 200_000_000, "link_gbit_s": 100_000},
    {"leaves": 9999},
    {"radix": 64, "nodes": 20, "cluster_blueprint": "ocp"},
    {"radix": 64, "nodes": 40, "phase_nodes": "8 16", "phase_policy": "as-needed"},
    {"family": "megafly", "radix": 16, "groups": 5, "arrangement": "random"},
    {"family": "megafly", "groups": 1},
    {"family": "megafly", "radix": 256},
    {"family": "dragonfly", "radix": 32, "nodes": 50},
    {"family": "dragonfly", "radix": 4, "group_size": 1},
)
TEXTS = (
    "",
    "0",
    "-1",
    "1",
    "3",
    "8",
    "1e99",
    "NaN",  # Not as Python prints it, since a design may be given this name.
    "9" * 5000,
    "²",
    "=1+1",
    "**x** <b>",
    "1,5",
    "2:1",
    "\x00",
    "{",
    "leaf-01",
)
KINDS = "button button_group multiselect select_slider slider selectbox radio text_input text_area number_input toggle"
TABS = {
    "Fat tree": "splits leaves radix",
    "Megafly": "layout matrix routes versus",
    "GPU nodes": "inside pick beside edit build",
    "Traffic": "load curve worst spots",
    "Jobs": "job mix",
    "Cost": "breakdown bill floor racks phases quote prices own",
    "Networks": "pools networks bandwidth source",
}
# AppTest knows only the labels of options, so their values are guessed.
VALUES = (
    1,
    2,
    3,
    64,
    1024,
    "1",
    "2",
    "nodes",
    "idle",
    "all-to-all",
    *node_catalogue(),
    *switch_catalogue(),
    *FAMILIES,
    *PATTERNS,
    *ROUTINGS,
    *Workload().mix_names(),
)


def use_a_control(app, chance):
    controls = [(kind, control) for kind in KINDS.split() for control in getattr(app, kind) if not control.disabled]
    if not controls:
        return
    kind, control = chance.choice(controls)
    if kind == "button":
        control.click()
    elif kind in ("text_input", "text_area"):
        control.set_value(chance.choice(TEXTS))
    elif kind == "toggle":
        control.set_value(not control.value)
    elif kind in ("slider", "number_input"):
        # The greatest number of trials is meant to take long.
        ends = (-(10**15) if control.min is None else control.min, 10**15 if control.max is None else control.max)
        end = ends[0] if "trials" in control.label.lower() else chance.choice(ends)
        control.set_value(type(control.value or 1)(end))
    elif options := [option for option in (*control.options, *VALUES) if shows(control, option)]:
        control.set_value([chance.choice(options)] if isinstance(control.value, list) else chance.choice(options))
    app.run()


def shows(control, option):
    try:
        return control.format_func(option) in control.options
    except (KeyError, IndexError, TypeError, ValueError, AttributeError):
        return False


def assert_is_sound(app):
    assert not app.exception
    # Compare's verdict is a heading in HTML.
    verdicts = [each.proto.body for each in app.get("html") if each.proto.body.startswith('<h1 class="verdict">')]
    assert app.title or verdicts
    shown = [element.value for kind in ("title", "metric", "success", "caption") for element in getattr(app, kind)]
    # Tables, and drawings with their coordinates.
    shown += [
        element.proto.body
        for element in (*app.get("html"), *app.markdown)
        if element.proto.body.startswith(("<div", "<table"))
    ]
    assert not [text for text in shown + verdicts if re.search(r"\b(nan|inf|None)\b(?! `)", text)]


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(int(os.environ.get("SEEDS", 5))))
@pytest.mark.parametrize("screen", SCREENS, ids=lambda screen: screen.title)
def test_no_traceback_and_no_nan(screen, seed):
    chance = random.Random(f"{screen.title} {seed}")
    design = chance.choice(
        [
            each
            for each in DESIGNS
            if each.get("family", "fat-tree") in (screen.families or [each.get("family", "fat-tree")])
        ]
    )
    views = {key: chance.choice(TEXTS) for key in screen.view_keys if chance.random() < 0.3}
    if "tab" in screen.view_keys:
        tabs = TABS[screen.title].split()
        views["tab"] = tabs[seed % len(tabs)] if len(tabs) <= 5 else chance.choice(tabs)
    node = chance.choice([None, chance.choice(list(node_catalogue()))])
    pins = [Design(name=f"pin {place}", node=node, **fields) for place, fields in enumerate(chance.sample(DESIGNS, 2))]
    pinned = tuple(pin for pin in pins if size_if_possible(pin.topology))
    rest = link_to(pinned=pinned, workload=Workload(job_count=50, compared=chance.random() < 0.5))
    app = open_app(screen.script, **design, **views, **rest, node=node)
    assert_is_sound(app)
    for _ in range(3):
        use_a_control(app, chance)
        assert_is_sound(app)
