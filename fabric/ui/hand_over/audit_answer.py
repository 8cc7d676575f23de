"""The Audit page's answer: the faults, what they cost, and the fixes."""

import streamlit as st

from fabric.formats.wirings.faults_csv import write_faults_csv
from fabric.formats.wirings.name_map import write_audit_names
from fabric.model.errors import FabricError, quote
from fabric.model.units import count
from fabric.planning.audit.bandwidth import BandwidthCost
from fabric.planning.audit.result import Audit
from fabric.planning.audit.run import run_audit
from fabric.ui import state, text, work
from fabric.ui.hand_over import audit_files
from fabric.ui.hand_over.choices import chosen_design
from fabric.ui.widgets import controls, toolbar
from fabric.ui.widgets.network_picker import given_network
from fabric.ui.widgets.output import show_findings, show_metrics
from fabric.views.audit.fixes import fixes_of, steps_of
from fabric.views.audit.summary import MATCHED_BY, METHOD, cost_rows, headline, speed_sentence, stranger_names
from fabric.views.tables import fixes_table
from fabric.views.wording import shown_name

_MOST_ROWS, _MOST_NAMES = 50, 2_000


def _run() -> tuple[Audit, BandwidthCost]:
    """Run the audit. The last result is kept, so that a change of unit or a download does not run it again."""
    files, design, workspace = audit_files.files(), chosen_design(), state.workspace()
    # The site decides the racks.
    network = given_network(design)
    key = (design, network, workspace.site, workspace.naming, files.edition)
    inputs = (workspace, design, files.built, files.aliases, work.report, network)
    return work.result("audit", "Auditing the cluster", run_audit, *inputs, key=key, keep=1)


def show_audit() -> None:
    files, head = audit_files.files(), st.empty()
    try:
        result, cost = _run()
    except work.Stopped:
        head.title("This audit has not been run", anchor=False)
        _toolbar(None)
        return
    except FabricError as error:
        head.title("This audit cannot be run", anchor=False)
        st.error(text.message(str(error)))
        _toolbar(None)
        return
    head.title(headline(result) if files.built else f"Example: {headline(result)}", anchor=False)
    design = quote(shown_name(chosen_design()))
    if files.built:
        st.markdown(text.message(f"The file {quote(files.name)} ({files.built.format}) against the design {design}."))
    else:
        example = f"These faults are made up: we put them into the wiring of {design}."
        way_on = "Load your cluster's links in the sidebar; it is kept until you reload."
        st.info(text.message(f"{example} {way_on}"))
    right = ("Links without a fault", f"{result.right_link_count:,}", f"of {result.link_count:,}")
    figures = [
        (label, built, "as designed" if change == "none" else f"{change} from {designed}")
        for label, designed, built, change in cost_rows(cost, state.workspace().unit)
    ]
    if result.matches_a_device:
        show_metrics([right, *figures])
    for difference in result.speed_differences:
        st.warning(text.message(speed_sentence(difference)))
    show_findings(result.findings)
    _toolbar(result)
    if result.strangers or result.absent:
        _unmatched(result)
    if result.fault_count:
        _fixes(result)
    if files.built and (result.names or result.strangers):
        _name_map(result)
    st.caption(METHOD)


def _toolbar(result: Audit | None) -> None:
    files = audit_files.files()
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        if result and result.fault_count:
            st.download_button(
                "Fixes CSV",
                lambda: write_faults_csv(result).encode("utf-8-sig"),
                file_name="fixes.csv" if files.built else "example-fixes.csv",
                mime="text/csv",
                icon=":material/download:",
                on_click="ignore",
            )
        if result and files.built and (result.names or result.strangers):
            aliases = files.aliases
            st.download_button(
                "Name map CSV",
                lambda: write_audit_names(result, aliases).encode("utf-8-sig"),
                file_name="name-map.csv",
                mime="text/csv",
                icon=":material/download:",
                help="Check it, fill in what is empty, and load it with the next dump.",
                on_click="ignore",
            )
        if files.aliases:
            st.button(f"Drop the name map ({count(len(files.aliases), 'name')})", on_click=audit_files.drop_map)
        if files.built:
            st.button("Back to the example", on_click=audit_files.drop_built)
        st.space("stretch")
        controls.unit_switch()
    toolbar.show_notice()


def _fixes(result: Audit) -> None:
    st.subheader("Fixes, in this order", anchor=False)
    steps = steps_of(fixes_of(result))
    rows = (
        (f"{fix.step}. {fix.fault.kind.capitalize()}", fix.work, ", ".join(fix.racks), ", ".join(fix.labels))
        for fix in steps[:_MOST_ROWS]
    )
    st.html(fixes_table(rows, ("Step", "Work", "Racks", "Cable labels"), "steps"))
    if len(steps) > _MOST_ROWS:
        st.caption(f"The first {_MOST_ROWS} steps. The fixes CSV has all {len(steps):,}.")


def _name_map(result: Audit) -> None:
    rows = [(built, design, MATCHED_BY[by]) for built, design, by in result.names]
    rows += [(built, likely, "likely, not yet used" if likely else "") for built, likely in result.strangers.items()]
    with st.expander(f"Name map ({count(len(rows), 'device')})"):
        table = [
            dict(zip(("At the site", "In the design", "Matched by"), row, strict=True)) for row in rows[:_MOST_NAMES]
        ]
        st.dataframe(table, hide_index=True)
        if len(rows) > _MOST_NAMES:
            st.caption(f"The first {_MOST_NAMES:,}. The name map CSV has them all.")


def _some(names: list[str]) -> str:
    shown = names[:8]
    return ", ".join(shown) + (f" and {len(names) - len(shown):,} more" if len(names) > len(shown) else "")


def _unmatched(result: Audit) -> None:
    st.subheader("Devices that could not be matched", anchor=False)
    lists = {"Only in the file": stranger_names(result), "Only in the design": result.absent}
    st.html(fixes_table((f"{title} ({len(names):,})", _some(names)) for title, names in lists.items() if names))
    if likely := sum(map(bool, result.strangers.values())):
        st.button(
            f"Use the {count(likely, 'likely name')}",
            type="primary",
            help="Each is the design's device in whose place most of its links stand.",
            on_click=audit_files.use_likely_names,
            args=(result,),
        )
