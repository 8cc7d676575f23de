"""The site's settings as statements, for a reader who never saw their boxes."""

from fabric.model.site import USUAL_RACK_KW, Site
from fabric.model.units import count, number


def site_assumptions(site: Site) -> list[tuple[str, str]]:
    kw = number(site.rack_kw or USUAL_RACK_KW)
    drawn = f"{kw} kW" if site.rack_kw else f"{kw} kW, or more where one device or NVLink rack needs it"
    rows = f"A row has {count(site.racks_per_row, 'rack')}" if site.racks_per_row else "The floor is about square"
    years = f"{number(site.years)} {'year' if site.years == 1 else 'years'}"
    return [
        ("Running", f"The total cost includes {years} of electricity, at a PUE of {number(site.pue)}."),
        ("Spares", f"{number(site.spares_percent)}% of each kind of cable and module, rounded up."),
        ("Racks", f"Each has {site.rack_units} usable units and draws up to {drawn}."),
        (
            "Floor",
            f"{rows}, with a rack every {number(site.rack_width_m)} m and a row every {number(site.row_pitch_m)} m.",
        ),
        (
            "Cable lengths",
            f"A link within a rack is {number(site.in_rack_m)} m long. "
            f"One that leaves its rack takes {number(site.to_tray_m)} m more at each end, to reach the tray.",
        ),
        ("Halls", _halls(site)),
    ]


def _halls(site: Site) -> str:
    limits = [count(site.hall_racks, "rack")] if site.hall_racks else []
    limits += [f"{number(site.hall_mw)} MW"] if site.hall_mw else []
    if not limits:
        return "All racks stand in one hall."
    return f"Each holds up to {' and '.join(limits)}. The route between two is {number(site.hall_distance_m)} m."
