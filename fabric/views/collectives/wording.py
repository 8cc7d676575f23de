"""Estimates in words, for the command and the page."""

from fabric.jobs.collectives import Collective, Estimate
from fabric.jobs.ladder import Rung
from fabric.model.units import RateUnit, bandwidth, number, three_digits
from fabric.views.wording import MARKS

NO_REDUCTION = "This design's switch cannot reduce, so in-switch reduction applies to NVSwitch only."


def two_node_note(all_reduce: Estimate) -> str:
    """Remark on a ring of two nodes, where a tree sends about half as much between them. Other jobs get no text."""
    if all_reduce.span.domains != 2 or all_reduce.gpus == 2 or all_reduce.is_reduced_in_switch:
        return ""
    return "On two nodes, a large all-reduce has been measured at up to 1.9 times the ring's rate that is given here."


def collective_title(collective: Collective) -> str:
    return collective.replace("_", "-").capitalize()


def rung_rate(rung: Rung, unit: RateUnit) -> str:
    return MARKS[rung.certainty] + bandwidth(rung.gbyte_s, unit) if rung.gbyte_s else "unknown"


def bus_text(estimate: Estimate, unit: RateUnit) -> str:
    if estimate.bus_gbyte_s is None:
        return "unknown" if estimate.limits else "–"
    return MARKS[estimate.bus_is] + bandwidth(three_digits(estimate.bus_gbyte_s), unit)


def time_text(estimate: Estimate, message_gbyte: float) -> str:
    if (seconds := estimate.seconds(message_gbyte)) is None:
        return "–"
    return MARKS["at least" if estimate.is_upper_bound else "exact"] + seconds_text(seconds)


def seconds_text(seconds: float) -> str:
    scale, unit = next((step for step in ((1, "s"), (1e-3, "ms")) if three_digits(seconds) >= step[0]), (1e-6, "µs"))
    return f"{number(three_digits(seconds / scale))} {unit}"


def size_text(gbyte: float) -> str:
    steps = ((1e3, "TB"), (1, "GB"), (1e-3, "MB"), (1e-6, "kB"))
    scale, unit = next((step for step in steps if gbyte >= step[0]), (1e-9, "B"))
    return f"{number(gbyte / scale)} {unit}"


def achieved_text(estimate: Estimate, message_gbyte: float, unit: RateUnit) -> str:
    """The bus bandwidth with latency, and the algorithm that gives it."""
    if (timing := estimate.timing(message_gbyte)) is None:
        return "–"
    return f"{MARKS[estimate.bus_is]}{bandwidth(three_digits(timing.achieved_gbyte_s), unit)}, {timing.algorithm}"
