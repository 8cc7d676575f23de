"""Tables for those who prepare the site: the phases, the racks' elevations and the trunks between halls."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fabric.formats.request import ExportRequest
from fabric.formats.table import write_table
from fabric.formats.wirings.columns import write_columns
from fabric.model.errors import FabricError
from fabric.physical.installation import Installation
from fabric.physical.trunks import Trunk, trunks_of
from fabric.planning.phases import PhaseOutcome, both_policies
from fabric.planning.study import Study
from fabric.views.cost.floor import heights_caveat
from fabric.views.cost.ordering import order_caveats

PHASE_COLUMNS = (*PhaseOutcome._fields, "currency")


def installation_refusal(request: ExportRequest) -> str:
    return request.study.refusal


def height_notes(request: ExportRequest) -> list[str]:
    """The caveat, if any, for every file that gives a device's height in its rack."""
    return [caveat] if (caveat := heights_caveat(request.study.sizing)) else []


def cabling_notes(request: ExportRequest) -> list[str]:
    """The caveats for every file that gives the parts of each link, and the heights of its ends."""
    return [*map(str, order_caveats(request.study)), *height_notes(request)]


def phase_rows(study: Study) -> list[Sequence[object]]:
    return [
        (*each._replace(per_node_gbyte_s=round(each.per_node_gbyte_s, 6)), study.prices.currency)
        for outcomes in both_policies(study).values()
        for each in outcomes
    ]


def write_phases_csv(request: ExportRequest) -> str:
    if refusal := installation_refusal(request):
        raise FabricError(refusal)
    return write_table(PHASE_COLUMNS, phase_rows(request.study))


def rack_columns(installation: Installation) -> dict[str, NDArray[Any]]:
    """One row a device, rack by rack from the top down."""
    halls, (_, rack_kw) = installation.halls, installation.rack_loads()
    devices = installation.devices.take(np.lexsort((-installation.devices.bottom_units, installation.devices.rack)))
    numbers = np.array([*(item.article.number for item in installation.items), ""], dtype=object)
    return {
        "rack": halls.rack_names[devices.rack],
        "hall": halls.hall[devices.rack] + 1,
        "height": devices.height,
        "rack_units": devices.units.round(3),
        "device": devices.name,
        "kind": devices.kind,
        "model": devices.model,
        "part_number": numbers[devices.item],
        "kw": devices.kw.round(3),
        "rack_kw": rack_kw[devices.rack].round(3),
        "phase": devices.phase,
        "network": devices.network,
        "pool": devices.pool,
    }


def write_racks_csv(request: ExportRequest) -> str:
    return write_columns(rack_columns(request.installation))


def trunks_refusal(request: ExportRequest) -> str:
    if not installation_refusal(request) and request.study.halls.hall_count == 1:
        return "All racks stand in one hall. Give a hall's racks or megawatts among the site's settings."
    return installation_refusal(request)


def write_trunks_csv(request: ExportRequest) -> str:
    """Write a row for each pair of halls that fibres join. With one hall there is only the header."""
    return write_table(Trunk._fields, trunks_of(request.installation))
