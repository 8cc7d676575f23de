"""Random changes of a workspace: Undo restores each, and every stored form gives each back whole."""

from contextlib import suppress
from dataclasses import replace
from urllib.parse import parse_qsl, urlencode

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fabric import Design, FabricError
from fabric.formats.exports import EXPORTERS
from fabric.formats.report.write import embedded_workspace
from fabric.formats.saved import read_file
from fabric.formats.saved.link import read_link, write_link
from fabric.jobs.training.job import job_from
from fabric.jobs.workload import Workload
from fabric.model.address_pools import AddressPools
from fabric.model.node_text import node_catalogue, node_to_text
from fabric.model.parts import part_named
from fabric.model.switches import own_switch_text
from fabric.planning.history import History
from fabric.planning.workspace import SECTIONS, Workspace
from fabric.topologies.naming import Naming

AWKWARD = ["=1+1", "007", "a\nb", "_x0041_", "Größe 😀", "</script>", "Cost", "radix", "note: radix", "Total", "true"]
texts = st.sampled_from(AWKWARD) | st.text(max_size=8)
own_nodes = st.sampled_from(["Ours", "Größe _x0041_"]).map(
    lambda name: node_to_text(replace(node_catalogue()["dgx-h100"], name=name))
)
designs = st.builds(
    Design,
    name=texts,
    radix=st.sampled_from([8, 12]),
    leaves=st.integers(2, 4),
    link_gbit_s=st.sampled_from([53.125, 200, 400]),
    notes=st.dictionaries(texts, texts, max_size=2),
)
# A new section needs its values here.
SECTION_VALUES = {
    "naming": st.sampled_from([Naming(), Naming("gpu{n:3}"), Naming("n{n0}", "ib-{role}{n}")]),
    "addressing": st.sampled_from([AddressPools(), AddressPools("192.0.2.0/24", "unnumbered", asns="65000")]),
    "workload": st.builds(Workload, seed=st.integers(0, 9), own_jobs=st.sampled_from([(), ((8, 1, 4, 60, 3),)])),
    "training": st.sampled_from(
        [{"tensor": 4, "overlap": []}, {"model": {"layers": 2, "hidden": 64, "heads": 2, "vocab": 9, "ffn": 8}}]
    ).map(job_from),
    "own_nodes": st.lists(own_nodes, max_size=2, unique=True).map(tuple),
    "own_switches": st.sampled_from([(), (own_switch_text({"name": "Mine", "cages": 8, "cage_gbit_s": 400}),)]),
    "batch_script": texts | st.just("#!/bin/bash\r\n#SBATCH -N 4  \n" + "# padding  \n" * 4000),
    "report_title": texts.map(lambda text: Workspace().signed(title=text).report_title),
    "report_author": st.sampled_from(["", "Network team"]),
}


@st.composite
def changed(draw, workspace):
    place = draw(st.integers(0, max(0, len(workspace.pinned) - 1)))

    def priced():
        name, column = draw(st.sampled_from([("gpu", "price"), ("dac-200g", "price"), ("dac-200g", "price_per_m")]))
        assumed = workspace.prices.assumed(part_named(name), column)
        value = draw(st.sampled_from([assumed, None, 0, 900, 26.525]))
        return replace(workspace, prices=workspace.prices.edited({(name, column): value}))

    def converted():
        currency = draw(st.sampled_from([("EUR", 0.9137), ("CHF", None), ("USD", 1)]))
        return replace(workspace, prices=workspace.prices.converted(*currency))

    changes = [
        lambda: workspace.opened(draw(designs)),
        lambda: workspace.with_pin(draw(designs)),
        lambda: workspace.with_pin(workspace.current),
        lambda: workspace.opened(Design(family="megafly", radix=8, groups=3, name=draw(texts))),
        lambda: replace(workspace, threshold=draw(st.integers(1, 100)) / 100, unit="Gbit/s"),
        lambda: replace(
            workspace, site=workspace.site.changed("rack_kw", draw(st.sampled_from(["30 kW", 41.125, ""])))
        ),
        priced,
        converted,
        *(lambda name=name: replace(workspace, **{name: draw(SECTION_VALUES[name])}) for name in SECTION_VALUES),
    ]
    if workspace.pinned:
        changes += [
            lambda: workspace.without_pin(place),
            lambda: workspace.renamed(place, draw(texts)),
            lambda: workspace.with_changed_pin(place, draw(designs)),
            lambda: replace(workspace, baseline=place),
        ]
    with suppress(FabricError):
        return draw(st.sampled_from(changes))()
    return workspace


def test_each_section_is_tried():
    assert SECTION_VALUES.keys() == SECTIONS.keys()


@pytest.mark.slow
@settings(max_examples=30)
@given(st.data())
def test_undo_restores_each_change_and_each_stored_form_holds_it(data):
    history = History(Workspace(Design(radix=8, leaves=2)))
    steps = [history.present]
    for _ in range(12):
        history = history.changed(workspace := data.draw(changed(history.present)))
        steps += [workspace] * (workspace != steps[-1])
        assert read_link(dict(parse_qsl(urlencode(write_link(workspace))))) == (workspace, [])
        assert read_file(EXPORTERS["workspace"].file_bytes(workspace)) == workspace
    assert read_file(EXPORTERS["xlsx"].file_bytes(workspace)) == workspace
    assert read_file(f"<html>{embedded_workspace(workspace)}".encode()) == workspace
    for step in reversed(steps[:-1]):
        history = history.undone()
        assert history.present == step
    for step in steps[1:]:
        history = history.redone()
        assert history.present == step
