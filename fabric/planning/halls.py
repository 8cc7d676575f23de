"""How much larger a hall would have to be for a cluster to need fewer."""

from bisect import bisect_left
from math import ceil, floor, log10
from typing import Literal, NamedTuple

from fabric.model.errors import FabricError
from fabric.model.limits import MAX_HALLS
from fabric.model.site import Site
from fabric.planning.study import Study

Limit = Literal["hall_racks", "hall_mw"]

# A cluster of several networks is laid out again for each trial, which only a small one can afford.
_MOST_TRIALS, _MOST_TRIED_LINKS = 3, 40_000


class LargerHall(NamedTuple):
    """With this value of one site setting, and the others unchanged, the cluster takes `hall_count` halls."""

    setting: Limit
    value: float
    hall_count: int


def larger_hall(study: Study) -> LargerHall | None:
    """Find a limit that saves a hall. None if there is one hall, or if raising one limit alone does not do it."""
    if study.refusal or study.halls.hall_count == 1:
        return None
    if study.cluster and study.sizings[-1].endpoint_link_count > _MOST_TRIED_LINKS:
        return None
    limits: tuple[Limit, ...] = ("hall_racks", "hall_mw")
    return next(filter(None, (_raised(study, limit) for limit in limits if getattr(study.site, limit))), None)


def _raised(study: Study, limit: Limit) -> LargerHall | None:
    now, given, plan = study.halls.hall_count, getattr(study.site, limit), study.rollout.whole_bill.floor
    assert plan
    whole = study.varied(phase_shown=None) if study.cluster and study.design.phase_shown else study
    rack_kw = whole.all_networks_installation.rack_loads()[1] if study.cluster else None
    # Megawatts go in steps of the third digit, so that the value can be typed as it is shown.
    digits = 0 if limit == "hall_racks" else 2 - floor(log10(given))

    def site_at(step: int) -> Site:
        return study.site.changed(limit, round(step / 10**digits, digits))

    def foreseen(step: int) -> int:
        """Exact for one network. The racks of other pools and networks are taken to follow as they do now."""
        try:
            halls = plan.halls_on(site_at(step)).cut_to(min(plan.rack_count, study.halls.rack_count))
            return (halls if rack_kw is None else halls.extended(rack_kw)).hall_count
        except FabricError:
            return MAX_HALLS

    steps = range(floor(given * 10**digits) + 1, ceil(2 * given * 10**digits) + 1)
    first = bisect_left(steps, True, key=lambda step: foreseen(step) < now)
    for step in steps[first : first + _MOST_TRIALS]:
        site = site_at(step)
        trial = Study(study.design, study.threshold, study.prices, site)
        # Longer routes may be beyond every cable's reach. For one network the quick count tells, with no wiring.
        refusal = trial.refusal if trial.cluster else trial.rollout.refusal
        if not refusal and trial.halls.hall_count < now:
            return LargerHall(limit, getattr(site, limit), trial.halls.hall_count)
    return None
