"""Every file that hands a design over, by who gets it."""

import streamlit as st

from fabric.formats.wirings.caminos import is_offered_for_caminos
from fabric.model.errors import FabricError, quote
from fabric.model.units import count
from fabric.ui import state, text
from fabric.ui.hand_over import choices
from fabric.ui.hand_over.export_cards import file_button, link_button
from fabric.ui.widgets import pin_updates, toolbar
from fabric.ui.widgets.output import show_findings
from fabric.views.wording import design_headline, shown_name

workspace = state.workspace()
choices.sidebar()
try:
    request = choices.chosen_request()
    names = choices.names_sentence(request)
except FabricError as error:
    st.title("Nothing can be exported yet", anchor=False)
    st.error(text.message(str(error)))
else:
    simulators = {"caminos": "CAMINOS block"} if is_offered_for_caminos(request.study.sizing) else {}
    phases = {"phases": "Phases CSV"} if len(request.study.sizings) > 1 else {}
    trunks = {"trunks": "Trunks CSV"} if not request.study.refusal and request.study.halls.hall_count > 1 else {}
    cards = {
        "Management": {"html": "Report", "xlsx": "Workbook", "designs": "Design CSV", "workspace": "Workspace JSON"},
        "Purchasing": {"bom": "Bill CSV", "prices": "Price CSV", **phases, **trunks},
        "Installers": {
            "pull-lists": "Pull lists",
            "changes": "Changes CSV",
            "links": "Links CSV",
            "racks": "Racks CSV",
        },
        "Network team": {"netbox": "NetBox files", "addresses": "Addresses CSV", "frr": "FRR files"},
        "Administrators": {"slurm": "Slurm files", "ibsim": "ibsim net file", "graphml": "GraphML", **simulators},
    }
    st.title(f"Hand over {design_headline(request.study, workspace.unit)}", anchor=False)
    phase = f" after phase {request.study.phase} of {len(request.study.sizings)}" * bool(request.study.sizing.whole)
    networks = f" in {len(request.study.networks)} networks" * (len(request.study.networks) > 1)
    links = f"{quote(shown_name(request.study.design))} has {count(request.link_count, 'link')}"
    links += f"{networks * (request.study.network is None)}{phase}."
    pins = f" Management's files hold the {count(len(workspace.pinned), 'pinned design')}." * bool(workspace.pinned)
    if workspace.pinned and request.study.design not in workspace.pinned:
        pins += " Pin this one to add it to them."
    st.markdown(text.message(f"{links} {names}{pins}"))
    pin_updates.warn_of_stale_pin()
    choices.offer_winner()
    toolbar.show_notice()
    show_findings(request.study.node_findings)
    columns = st.container(key="cards").columns(len(cards), gap="xsmall", border=True)
    for column, (readers, files) in zip(columns, cards.items(), strict=True):
        with column:
            st.subheader(readers, anchor=False)
            refusal = ""
            for format_name, label in files.items():
                refusal = file_button(label, format_name, request, primary=format_name == "html", said=refusal)
                if format_name == "html" and workspace.pinned:
                    link_button(workspace)
