"""Write the links CSV, one row per link. `cable_list` reads it."""

from typing import TYPE_CHECKING

import numpy as np

from fabric.formats.table import csv_bytes, port_cell, write_table
from fabric.formats.wirings.columns import write_columns
from fabric.model.wiring import Wiring, link_columns

if TYPE_CHECKING:
    from fabric.traffic.cuts import MinCut
    from fabric.traffic.loads import Traffic


def write_links_csv(wiring: Wiring) -> str:
    """The ports and speeds alone. A design's export adds the columns of its installation."""
    return write_columns(link_columns(wiring))


def write_loads_csv(traffic: "Traffic", cut: "MinCut") -> bytes:
    network = traffic.network
    columns = link_columns(network.layout.wiring) | {
        "a_to_b_gbyte_s": traffic.loads_gbyte_s[0].round(6),
        "b_to_a_gbyte_s": traffic.loads_gbyte_s[1].round(6),
        "utilisation": traffic.utilisation.round(6),
        "failed": network.down,
        "in_min_cut": np.isin(np.arange(len(network.down)), cut.links),
    }
    cells = {name: column.tolist() for name, column in columns.items()}
    cells |= {name: list(map(port_cell, cells[name])) for name in ("a_port", "b_port")}
    return csv_bytes(write_table(list(cells), zip(*cells.values(), strict=True)))
