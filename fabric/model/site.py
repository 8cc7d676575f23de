"""The machine hall and the years of running. Each setting is declared once, with its range and help."""

from dataclasses import asdict, dataclass, field, fields, replace
from typing import Any

from fabric.model.errors import FabricError, quote
from fabric.model.numbers import plain_number
from fabric.model.quantities import is_auto, read_number, unit_in_name

USUAL_RACK_KW = 40
_HOURS_PER_YEAR = 8766


def _setting(default: float | None, title: str, least: float, most: float, description: str) -> Any:
    return field(default=default, metadata={"title": title, "least": least, "most": most, "description": description})


@dataclass(frozen=True)
class Site:
    """The racks and halls that a cluster stands in, and how long it runs. None means auto."""

    rack_units: int = _setting(42, "Height (U)", 1, 200, "Usable units of a rack.")
    rack_kw: float | None = _setting(
        None, "Power (kW)", 0.1, 20_000, f"The most in a rack. Auto: {USUAL_RACK_KW}, or a rack-scale node's own."
    )
    racks_per_row: int | None = _setting(None, "Per row", 1, 100_000, "Racks in a row. Auto: a floor about square.")
    rack_width_m: float = _setting(0.6, "Width (m)", 0.1, 10, "From one rack to the next in a row.")
    row_pitch_m: float = _setting(2.4, "Pitch (m)", 0.1, 100, "From one row to the next, with the aisle.")
    in_rack_m: float = _setting(2, "In a rack (m)", 0.1, 100, "The length of a link that stays in its rack.")
    to_tray_m: float = _setting(1.5, "To tray (m)", 0, 100, "Added at each end of a link that leaves its rack.")
    spares_percent: float = _setting(2, "Spares (%)", 0, 100, "Added to each kind of cable and module, rounded up.")
    years: float = _setting(5, "Years", 0, 100, "The years of electricity that the total cost includes.")
    pue: float = _setting(1.3, "PUE", 1, 10, "Power drawn by the site for each watt of equipment.")
    hall_racks: int | None = _setting(None, "Hall (racks)", 1, 10_000_000, "The most racks in a hall. Auto: no limit.")
    hall_mw: float | None = _setting(
        None, "Hall (MW)", 0.001, 100_000, "The most that one hall's equipment may draw. Auto: no limit."
    )
    hall_distance_m: float = _setting(100, "To a hall (m)", 0, 10_000, "The fibre route from any hall to another.")

    @property
    def running_hours(self) -> float:
        return self.years * _HOURS_PER_YEAR

    def energy_kwh(self, equipment_kw: float) -> float:
        """What the site draws for this equipment over its years, with cooling."""
        return equipment_kw * self.pue * self.running_hours

    def changed(self, name: str, raw: object, label: str = "") -> "Site":
        """Set one setting from a number or from typed text; empty means its default. `label` names it in a refusal."""
        if name not in SETTINGS:
            raise FabricError(f"{quote(name)} is not a site setting. They are {', '.join(SETTINGS)}.")
        if is_auto(raw):
            return replace(self, **{name: getattr(Site, name)})
        least, most = SETTINGS[name]["least"], SETTINGS[name]["most"]
        value: Any = plain_number(
            read_number(raw, label or name, least, most, unit=unit_in_name(name), whole=name in _WHOLE)
        )
        return replace(self, **{name: value})

    def overlaid(self, other: "Site") -> "Site":
        """Take the settings of `other` that are not at their default."""
        return replace(self, **{name: value for name, value in asdict(other).items() if value != getattr(Site, name)})


_WHOLE = {setting.name for setting in fields(Site) if setting.type in (int, int | None)}
SETTINGS = {setting.name: setting.metadata for setting in fields(Site)}
USUAL_SITE = Site()
