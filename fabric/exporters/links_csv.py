"""The links CSV: one row per link."""

import csv
import io

import numpy as np

from fabric.model.numbers import plain_number
from fabric.model.wiring import Wiring, link_columns
from fabric.physical.bill import Bill
from fabric.physical.link_details import link_details


def write_links_csv(wiring: Wiring, bill: Bill | None = None) -> str:
    """With the design's bill, each link also gets its racks, length, medium and label."""
    columns = link_columns(wiring) | (link_details(bill, wiring) if bill else {})
    speeds, which = np.unique(wiring.speed_gbit_s, return_inverse=True)
    columns["speed_gbit_s"] = np.array([str(plain_number(speed)) for speed in speeds.tolist()], dtype=object)[which]
    out = io.StringIO()
    writer = csv.writer(out, lineterminator="\n")
    writer.writerow(columns)
    writer.writerows(zip(*(column.tolist() for column in columns.values()), strict=True))
    return out.getvalue()
