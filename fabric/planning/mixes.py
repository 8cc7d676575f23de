"""Run one job mix on several designs, and find when a cheaper fabric stops paying."""

from collections.abc import Callable, Iterator, Sequence
from math import isclose

from fabric.jobs.collectives import Collective
from fabric.jobs.mix_report import MixReport
from fabric.jobs.target import Target, design_target
from fabric.model.errors import FabricError
from fabric.physical.break_even import BreakEven, break_even
from fabric.planning.study import Study

RunMix = Callable[[int, Target], MixReport]
"""Runs the mix on one design, whose place in the list is given for a progress bar."""


def run_on_each(studies: Sequence[Study], run: RunMix) -> Iterator[MixReport | FabricError]:
    """Each design's report, or the reason why the mix cannot run on it."""
    for place, study in enumerate(studies):
        try:
            yield run(place, design_target(study.design.topology))
        except FabricError as error:
            yield error


def most_waiting_share(saved_share: float, name: Collective, ours: MixReport, base: MixReport) -> float:
    """The share of their time that jobs may wait for one collective before the saving is gone; 1 at most."""
    slowing = ours.on_fabric_share * (ours.spreads[name].mean_stretch / base.spreads[name].mean_stretch - 1)
    allowed = saved_share / (1 - saved_share)
    return allowed / slowing if slowing > allowed else 1


def waiting_limits(study: Study, ours: MixReport, baseline: Study, base: MixReport) -> dict[Collective, float]:
    """Find `most_waiting_share` for each collective, if the design is cheaper for the same nodes and line rate."""
    outcome = break_even(study.bill, baseline.bill)
    if not (isinstance(outcome, BreakEven) and outcome.saving > 0 and base.spreads):
        return {}
    mine, theirs = study.sizing, baseline.sizing
    line_rates = (each.endpoint_count * each.attachment.endpoint_gbit_s for each in (mine, theirs))
    if (mine.node, mine.node_count) != (theirs.node, theirs.node_count) or not isclose(*line_rates):
        return {}
    return {name: most_waiting_share(outcome.share, name, ours, base) for name in ours.spreads}
