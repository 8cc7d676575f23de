"""Phases and halls as sentences and tables."""

from collections.abc import Mapping, Sequence

import numpy as np

from fabric.model.cluster import PDU
from fabric.model.phasing import POLICIES, PhasePolicy, phase_counts
from fabric.model.units import RateUnit, bandwidth, count, money, number, power
from fabric.model.wiring import Role
from fabric.physical.bill import total
from fabric.physical.installation import Installation
from fabric.physical.trunks import FIBRES_PER_TRUNK, trunks_of
from fabric.planning.halls import LargerHall
from fabric.planning.phases import PhaseOutcome
from fabric.views.cost.tables import html_table

POLICY_TITLES = dict(zip(POLICIES, ("Spines first", "As needed"), strict=True))
PHASES_METHOD = (
    "Under each count of switches is the bandwidth of a node. The last four columns are for buying as needed: "
    "a moved link goes to another switch, and a repatched one only to another port. "
    "Both ways share the last phase's floor, so no device moves. Spines first buys the spines and cores that the final "
    "wiring of a phase's leaves needs; in a Megafly or dragonfly, all groups' switches. As needed buys the fewest "
    "switches, and reuses a moved cable only if it is long enough. Labour and downtime are not priced."
)
TRUNKS_METHOD = (
    f"Links between halls are single-mode. A trunk holds {FIBRES_PER_TRUNK} fibres. The bill prices each link's "
    "fibre by its length, and leaves out patch panels."
)
POWER_METHOD = (
    "The power budget takes a server at its stated power, which includes the optics plugged into it, and a switch "
    "with its hungriest optics in every cage."
)
_MOST_ROWS = 66
_DISTURBED = {
    "Live links\nmoved": "moved_link_count",
    "Live links\nrepatched": "repatched_link_count",
    "Cables\nthrown away": "thrown_cable_count",
    "Modules\nthrown away": "thrown_module_count",
}

Outcomes = Mapping[PhasePolicy, Sequence[PhaseOutcome]]


def phases_text(phase_nodes: str | None, nodes_per_rack: int) -> str:
    """The phases as they could be typed. With only a space or a comma between them, two would read as one number."""
    counts = phase_counts(phase_nodes)
    if nodes_per_rack > 1 and not any(nodes % nodes_per_rack for nodes in counts):
        return ", ".join(count(nodes // nodes_per_rack, "rack") for nodes in counts)
    return "; ".join(map(str, counts))


def phases_sentence(outcomes: Outcomes, currency: str) -> str:
    """What buying as needed puts off, and what it costs later."""
    if len(outcomes) < len(POLICIES):
        return ""
    first, needed = outcomes.values()
    moved = sum(each.moved_link_count + each.repatched_link_count for each in needed)
    thrown = sum(each.thrown_cable_count for each in needed)
    upset = f"unplugs {count(moved, 'live link')}" if moved else "unplugs no live link"
    upset += f" and throws away {count(thrown, 'cable')}" * bool(thrown)
    sums = [total(each.cost for each in phases) for phases in (first, needed)]
    if sums[0] is None or sums[1] is None:
        return f"Buying as needed {upset}. Spines first touches none."
    deferred, extra = (first[0].cost or 0) - (needed[0].cost or 0), sums[1] - sums[0]
    if abs(deferred) < 0.5 and abs(extra) < 0.5 and not moved:
        return "Both ways buy the same in every phase, and neither touches a live link."
    in_all = "the same" if abs(extra) < 0.5 else f"{money(abs(extra), currency)} {'more' if extra > 0 else 'less'}"
    # Spares are rounded line by line, which alone can part the two sums by a module or two.
    if 0.5 <= abs(extra) < sums[0] / 1000:
        in_all = "about the same"
    start = f"{money(abs(deferred), currency)} {'less' if deferred > 0 else 'more'}" if deferred else "the same"
    return f"As needed spends {start} in phase 1 and {in_all} in all, and {upset}. Spines first touches none."


def phases_table(outcomes: Outcomes, currency: str, unit: RateUnit) -> str:
    """A row for each phase, with the policies side by side. Only buying as needed disturbs anything."""
    first, needed = next(iter(outcomes.values())), outcomes.get(POLICIES[-1], ())
    largest = max(each.per_node_gbyte_s for phases in outcomes.values() for each in phases)
    columns = {"Phase": [*(f"{each.phase}\n{each.node_count:,}\u00a0nodes" for each in first), "In all"]}
    for policy, phases in outcomes.items():
        title, costs = POLICY_TITLES[policy], [each.cost for each in phases]
        columns[f"{title}\nspent"] = [money(cost, currency) for cost in (*costs, total(costs))]
        sizes = (f"{e.switch_count:,}\n{bandwidth(e.per_node_gbyte_s, unit, largest)}" for e in phases)
        columns[f"{title}\nswitches"] = [*sizes, ""]
    for heading, field in _DISTURBED.items() if needed else ():
        amounts = [getattr(each, field) for each in needed]
        columns[heading] = [f"{amount:,}" for amount in (*amounts, sum(amounts))]
    return html_table(list(columns), zip(*columns.values(), strict=True), 1)


def halls_table(installation: Installation) -> str:
    halls, (_, kw) = installation.halls, installation.rack_loads()
    hall_kw = np.bincount(halls.hall, kw)
    devices = installation.devices
    nodes = np.bincount(halls.hall[devices.rack], (devices.role == Role.NODE) & (devices.kind != PDU), halls.hall_count)
    used = np.bincount(halls.hall, installation.is_rack_used)
    amounts = np.array([used, halls.racks_by_hall - used, nodes], dtype=int)
    rows = [
        [f"Hall {hall + 1}", *(f"{n:,}" for n in amounts[:, hall]), power(hall_kw[hall])]
        for hall in range(halls.hall_count)
    ]
    last = ["Total", *(f"{n:,}" for n in amounts.sum(axis=1)), power(kw.sum())]
    headings = ["Hall", "Racks in use", "Kept free", "Servers", "Power budget"]
    return html_table(headings, [*_capped(rows, "hall"), last], 1)


def larger_hall_sentence(larger: LargerHall) -> str:
    size = count(int(larger.value), "rack") if larger.setting == "hall_racks" else f"{larger.value:g} MW"
    fits = f"With {size} a hall, it would fit in {count(larger.hall_count, 'hall')}."
    return f"{fits} A hall may end early to keep a pod, or a leaf and its nodes, together."


def trunks_table(installation: Installation) -> str:
    trunks = trunks_of(installation)
    rows = [
        [f"{each.hall} and {each.far_hall}", *(f"{n:,}" for n in each[2:5]), f"{number(each.longest_m)} m"]
        for each in trunks
    ]
    last = ["Total", *(f"{sum(each[column] for each in trunks):,.0f}" for column in range(2, 5)), ""]
    return html_table(["Between halls", "Links", "Fibres", "Trunks", "Longest"], [*_capped(rows, "pair"), last], 1)


def _capped(rows: list[list[str]], noun: str) -> list[list[str]]:
    if len(rows) <= _MOST_ROWS:
        return rows
    return [*rows[:_MOST_ROWS], [f"and {count(len(rows) - _MOST_ROWS, f'more {noun}')}", *[""] * (len(rows[0]) - 1)]]
