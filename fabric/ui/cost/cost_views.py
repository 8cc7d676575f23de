"""The Cost page's answer and its views of the bill."""

from functools import partial

import streamlit as st

from fabric.model.parts import KWH
from fabric.model.units import RateUnit, count, in_unit, listed, money, number, power
from fabric.physical.bill import Bill
from fabric.planning.cluster import racks_in_use
from fabric.planning.study import Study
from fabric.planning.workspace import Workspace
from fabric.ui import text
from fabric.ui.cost.site_views import show_halls
from fabric.ui.widgets.design_line import show_design_line
from fabric.ui.widgets.downloads import export_button
from fabric.ui.widgets.output import show_chart, show_findings, show_metrics
from fabric.views.cost import charts
from fabric.views.cost.floor import MOST_DRAWN_RACKS, floor_plan
from fabric.views.cost.tables import bill_table
from fabric.views.cost.wording import marked_money, marked_power, per
from fabric.views.wording import shown_name, switch_summary


def show_totals(study: Study, unit: RateUnit) -> None:
    bill = study.bill
    sizing, cash = bill.sizing, partial(marked_money, bill)
    size, noun = (sizing.gpu_count, "GPU") if sizing.gpu_count else (sizing.node_count, "node")
    cost = "has no price" if bill.cost is None else f"costs {cash(bill.cost)}"
    drawn = "" if bill.power_kw is None else f" and draws {marked_power(bill)}"
    is_many = bool(study.cluster and study.networks[1:])
    subject = f"The fabric of {len(study.networks)} networks" if is_many else "The fabric"
    st.title(text.escaped(f"{subject} for {count(size, noun)} {cost}{drawn}"), anchor=False)
    delivered = in_unit(bill.delivered_gbyte_s, unit)
    metrics = (
        ("All networks" if is_many else "Fabric cost", cash(bill.cost), bill.priced_at),
        (f"Per {noun}", cash(per(bill.cost, size)), f"and {power(per(bill.power_kw, size))}"),
        ("Compute network", cash(study.compute_bill.cost), f"and {marked_power(study.compute_bill)}")
        if is_many
        else (f"Per {unit} delivered", cash(per(bill.cost, delivered)), f"and {power(per(bill.power_kw, delivered))}"),
        ("Their power" if is_many else "Fabric power", marked_power(bill), "switches and optics"),
        (
            f"Over {number(bill.site.years)} years",
            cash(bill.lifetime_cost),
            "with electricity" if bill.electricity_cost is None else f"{cash(bill.electricity_cost)} of electricity",
        ),
    )
    show_metrics((label, text.escaped(value), text.escaped(remark)) for label, value, remark in metrics)
    switches = switch_summary(sizing)
    if study.cluster:
        switches = f"among {count(sum(pool.node_count for pool in study.pools), 'server')} on "
        switches += count(sum(network.switch_count for network in study.networks), "switch")
    show_design_line(study.design, f" has {count(sizing.node_count, 'node')} {switches}")
    show_findings(bill.gaps + bill.notes + study.node_findings)


def download(label: str, format_name: str, workspace: Workspace) -> None:
    export_button(label, format_name, workspace, shown_name(workspace.current), icon=":material/download:")


def show_breakdown(bill: Bill) -> None:
    left, right = st.columns(2, gap="medium")
    with left:
        show_chart(charts.breakdown_chart(bill, "cost"), "cost", "Cost by tier and kind of part")
    with right:
        show_chart(charts.breakdown_chart(bill, "power_kw"), "power", "Power by tier and kind of part")
    kwh = money(bill.prices.each(KWH), bill.prices.currency)
    st.caption(
        text.escaped(
            f"Cost, with {number(bill.site.spares_percent)}% spare cables and modules, and typical power. Nodes, NICs, "
            "racks and labour are left out. Delivered bandwidth is what all nodes can send across the bisection. "
            f"Electricity is {kwh} a kWh at a PUE of {number(bill.site.pue)}."
        )
    )


def show_bill(bill: Bill) -> None:
    links = sum(each.amount for each in bill.links)
    parts = [count(amount, kind) for kind in ("cable", "module") if (amount := bill.installed(kind))]
    st.subheader(
        f"{count(bill.installed('switch'), 'switch')} and {count(links, 'link')}, made of {listed(parts)}", anchor=False
    )
    st.html(bill_table(bill))
    st.caption(
        "No vendor publishes list prices: planning prices are our assumptions, and generic ones are scaled from "
        "those by ports and speed. Put in your own under Prices. A number that starts with GENERIC says what to ask "
        "for where no vendor's is known."
    )


def show_floor(study: Study) -> None:
    bill = study.bill
    floor = bill.floor
    if floor is None:
        return
    halls = study.halls if study.cluster else floor.halls
    racks = halls.rack_count if study.cluster else floor.rack_count
    left, right = st.columns(2, gap="medium")
    with left:
        if not study.refusal and racks <= MOST_DRAWN_RACKS:
            with st.spinner("Placing the racks"):
                plan = floor_plan(study.installation)
            show_chart(plan, "floor", "Floor plan of the racks")
        else:
            st.info(f"A floor is drawn for fabrics that are laid out, of up to {MOST_DRAWN_RACKS:,} racks.")
        rack, node = floor.rack_plan.rack, floor.rack_plan.node
        in_halls = f" in {halls.hall_count} halls" * (halls.hall_count > 1)
        used = racks_in_use(study) or racks
        free = f"{used:,} in use and {racks - used:,} kept free, " * (used < racks)
        st.caption(
            f"{count(racks, 'rack')} of {rack.units}U and {number(rack.kw)} kW{in_halls}, {free}"
            f"marked by the highest tier in each. A node takes {number(node.units)}U and {number(node.kw)} kW."
        )
    with right:
        show_chart(charts.length_histogram(bill), "lengths", "Links by stock length and medium")
        is_shared = any(tier.tier.span.is_shared for tier in bill.cabling)
        st.caption(
            "Each route is rounded up to a stock length, and takes the cheapest medium that reaches."
            + " Where links share modules, a tier's longest sets their medium." * is_shared
        )
    if halls.hall_count > 1 and not study.refusal:
        show_halls(study)
