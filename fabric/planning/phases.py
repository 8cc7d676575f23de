"""A design's phases under each way of growing, side by side."""

from typing import NamedTuple

from fabric.model.phasing import POLICIES, PhasePolicy
from fabric.physical.bill import total
from fabric.physical.phases import Disturbance
from fabric.planning.study import Study


class PhaseOutcome(NamedTuple):
    """One phase. Nodes and switches are those that stand after it; the rest is what it spends and disturbs."""

    phase_policy: PhasePolicy
    phase: int
    node_count: int
    switch_count: int
    per_node_gbyte_s: float
    cost: float | None
    moved_link_count: int
    repatched_link_count: int
    thrown_cable_count: int
    thrown_module_count: int
    thrown_cost: float | None


def phase_outcomes(study: Study, policy: PhasePolicy) -> list[PhaseOutcome]:
    """Work out each phase under one policy. The list is empty if the design has no bill under it."""
    whole = study.varied(phase_policy=policy, phase_shown=None)
    if whole.bill.refusal:
        return []
    costs, outcomes = whole.bill.phase_costs, []
    retired = whole.installation.retired if len(whole.sizings) > 1 else ()
    for phase, sizing in enumerate(whole.sizings, start=1):
        thrown = [(each.item.article, each.amount) for each in retired if each.phase == phase]
        amounts = (sum(n for article, n in thrown if article.part.kind == kind) for kind in ("cable", "module"))
        worth = total((each := article.figure(study.prices, "price")) and each * n for article, n in thrown)
        switches = sizing.switch_count
        if whole.cluster:
            switches = whole.cluster.bill(phase).installed("switch")
        figures = sizing.node_count, switches, sizing.per_node_gbyte_s, costs[phase - 1] if costs else None
        moves = Disturbance() if whole.shares_compute else whole.rollout.disturbance(phase)
        outcomes.append(PhaseOutcome(policy, phase, *figures, *moves, next(amounts), next(amounts), worth))
    return outcomes


def both_policies(study: Study) -> dict[PhasePolicy, list[PhaseOutcome]]:
    return {policy: outcomes for policy in POLICIES if (outcomes := phase_outcomes(study, policy))}
