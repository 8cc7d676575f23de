"""An audit's headline, and what its faults cost in bandwidth."""

from typing import TYPE_CHECKING

from fabric.model.units import RateUnit, bandwidth, count, listed, number, percent
from fabric.planning.audit.result import Audit, Kind, SpeedDifference
from fabric.views.wording import range_text

if TYPE_CHECKING:
    from fabric.planning.audit.bandwidth import BandwidthCost, Capacity

METHOD = (
    "Bandwidth is worked out on the wiring as designed, and as built with every device of the file. "
    "In all-to-all all connected endpoints send at one rate, so the fullest link, or one slow endpoint, sets it."
)
_FASTEST_IBSIM_GBIT_S = 200
_KINDS: tuple[Kind, ...] = ("missing", "unexpected", "miswired", "slow")
MATCHED_BY = {"map": "the name map", "spelling": "its spelling", "wiring": "its wiring"}


def headline(audit: Audit) -> str:
    if not audit.matches_a_device:
        return "No device of the file has a name of the design"
    if audit.fault_count:
        kinds = [f"{len(faults):,} {kind}" for kind in _KINDS if (faults := audit.faults[kind])]
        likely = {name for name, design in audit.strangers.items() if design}
        of_names = sum(link.a.device in likely or link.b.device in likely for _, link, *_ in audit.faults["unexpected"])
        # A link to a device of another name is both unexpected and missing.
        if 2 * of_names > audit.fault_count / 2:
            return f"Match {count(len(likely), 'name')} first: until then, {listed(kinds)} links"
        return f"{count(audit.fault_count, 'fault')} in {count(audit.link_count, 'link')}: {listed(kinds)}"
    state = "in place, but below the designed speed" if audit.differs else "as designed"
    if audit.unchecked_link_count:
        total = audit.link_count + audit.unchecked_link_count
        return f"Only {audit.link_count:,} of {total:,} links could be checked: {state}"
    return f"All {audit.link_count:,} links are {state}" if audit.link_count > 1 else f"The one link is {state}"


def speed_sentence(gap: SpeedDifference) -> str:
    text = (
        f"Fabric-wide, no link designed for {number(gap.designed_gbit_s)} Gbit/s reaches it: "
        f"{gap.link_count:,} run at {number(gap.found_gbit_s)} Gbit/s. Check the port settings and the parts."
    )
    if gap.found_gbit_s == _FASTEST_IBSIM_GBIT_S:
        text += f" If the dump is from ibsim, this is expected: it has no rate above {_FASTEST_IBSIM_GBIT_S} Gbit/s."
    return text


def stranger_names(audit: Audit) -> list[str]:
    return [name + f" (likely {likely})" * bool(likely) for name, likely in audit.strangers.items()]


def cost_rows(cost: "BandwidthCost", unit: RateUnit) -> list[tuple[str, ...]]:
    """Each figure's label, its value as designed and as built, and the change."""
    rates = ["unknown" if side.rate_gbyte_s is None else bandwidth(side.rate_gbyte_s, unit) for side in cost]
    gap = cost.built.endpoint_count - cost.designed.endpoint_count
    gap_text = ("+" if gap > 0 else "−") + count(abs(gap), "endpoint") if gap else "none"
    rate_change = _change(*(side.rate_gbyte_s for side in cost))
    if gap < 0 and rate_change.startswith("+"):
        rate_change = "no gain: fewer are connected"
    return [
        ("All-to-all per endpoint, ECMP", *rates, rate_change),
        ("Minimum cut", *(_cut(side, unit) for side in cost), _change(*(side.min_cut_upper_gbyte_s for side in cost))),
        ("Endpoints connected", *(f"{side.endpoint_count:,}" for side in cost), gap_text),
    ]


def _cut(side: "Capacity", unit: RateUnit) -> str:
    lower, upper = bandwidth(side.min_cut_lower_gbyte_s, unit), bandwidth(side.min_cut_upper_gbyte_s, unit)
    return upper if lower == upper else range_text(lower, upper)


def _change(designed: float | None, built: float | None) -> str:
    if not designed or built is None:
        return "unknown"
    share = built / designed - 1
    if abs(share) < 0.001:
        return "none" if abs(share) < 1e-7 else "under 0.1%"
    return ("+" if share > 0 else "−") + percent(abs(share))
