"""The missing figures that keep designs out of a search."""

from fabric.model.parts import Part
from fabric.model.prices import PLANNING_PRICES, Prices
from fabric.model.units import listed
from fabric.physical.cabling import switch_ends
from fabric.physical.hardware import Hardware, hardware_of
from fabric.physical.media import cheapest
from fabric.search.requirement import Requirement
from fabric.search.setups import setups

_MOST_NAMED = 6


def unpriced_warning(requirement: Requirement, prices: Prices) -> str:
    """Empty if no figure is missing. A wattage matters only under a limit on power."""

    def is_lacking(part: Part) -> bool:
        lacks_watts = bool(requirement.max_power_kw) and prices.figure(part, "watts") is None
        return lacks_watts or prices.basis(part) == "missing"

    if prices.per_usd and all(value is not None for _, value in prices.edits):
        return ""
    tried = dict.fromkeys(hardware_of(setup.topology, setup.switch) for setup in setups(requirement))
    parts = [part for hardware in tried for part in (hardware.leaf, hardware.spine)]
    parts += [part for hardware in tried if not is_lacking(hardware.leaf) for part in _usual_media(hardware)]
    names = [part.id for part in dict.fromkeys(parts) if is_lacking(part)]
    if not names:
        return ""
    if len(names) > _MOST_NAMED:
        names[_MOST_NAMED - 1 :] = [f"{len(names) - _MOST_NAMED + 1} more parts"]
    return (
        f"Designs may be missing: the search could not use {listed(names)}, for lack of a price"
        f"{' or a wattage' * bool(requirement.max_power_kw)}. Give the missing figures"
        f"{f', or a rate for {prices.currency}' * (not prices.per_usd)}."
    )


def _usual_media(hardware: Hardware) -> list[Part]:
    choices = [
        *cheapest(hardware, "to nodes", PLANNING_PRICES),
        *cheapest(hardware, switch_ends(hardware), PLANNING_PRICES),
        *cheapest(hardware, "cage to cage", PLANNING_PRICES),
    ]
    return [part for choice in choices if choice for part, _ in choice.parts(1, 1, 1)]
