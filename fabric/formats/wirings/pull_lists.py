"""A pull list for each rack: one row for each cable with an end in it, seen from that end."""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from fabric.formats.comments import readme
from fabric.formats.request import ExportRequest
from fabric.formats.site_csv import cabling_notes
from fabric.formats.wirings.columns import cell_texts, csv_lines
from fabric.model.errors import FabricError
from fabric.model.wiring import Ints
from fabric.physical.installation import Installation, Texts
from fabric.views.cost.ordering import cumulative_cables

_README = """\
Each file lists the cables with an end in one rack. A cable between racks is on both lists: its task
is pull on one, and receive on the other.
"""

# A cable between racks is on the list of each, and only one of them pulls it.
_TASKS = np.array(["within rack", "pull", "receive"], dtype=object)
_COLUMNS = (
    *("rack", "task", "label", "device", "port", "far_rack", "far_device", "far_port", "length_m", "medium"),
    *("speed_gbit_s", "cable", "part_number", "height", "interface", "module"),
    *("far_height", "far_interface", "far_module", "phase", "network"),
)


def pull_lists_refusal(request: ExportRequest) -> str:
    study = request.study
    return f"There are no racks to list. {study.bill.refusal}" if study.bill.refusal else study.rollout.refusal


def pull_lists_notes(request: ExportRequest) -> list[str]:
    """Why there are fewer lists than the Cost page and `rack_count` have racks, and the cables' caveats."""
    if pull_lists_refusal(request):
        return []
    installation = request.study.installation
    used, racks = int(installation.is_rack_used.sum()), installation.halls.rack_count
    words = f"{used:,} of the {racks:,} racks have a list. The rest stay empty, as room for more nodes."
    return list(filter(None, [*cabling_notes(request), cumulative_cables(request.study), words * (used < racks)]))


def pull_lists_readme(request: ExportRequest) -> str:
    return readme(_README, pull_lists_notes(request))


def write_pull_lists(request: ExportRequest) -> dict[str, str]:
    """Write each rack's list, keyed by file name. Rows go by task, then by far rack, which keeps a bundle together.

    A cable of several links is pulled from its switch, and its cells list the legs with plus signs between them.
    """
    if refusal := pull_lists_refusal(request):
        raise FabricError(refusal)
    installation = request.installation
    link, is_b, task, rack = _entries(installation)
    table = {name: cell_texts(column) for name, column in request.cables.items()}
    for side, ends in (("a", installation.links.a), ("b", installation.links.b)):
        table[f"{side}_module"] = cell_texts(installation.module_numbers(ends))
    table["label"], cable = table["cable"], installation.links.cable[link]
    starts = np.flatnonzero(np.diff(cable, prepend=-1) | np.diff(rack, prepend=-1))
    ends_at = np.append(starts[1:], len(link))

    def column(name: str) -> Texts:
        if name == "task":
            return _TASKS[task[starts]]
        if name in table:
            return table[name][link[starts]]
        own = name.removeprefix("far_")
        cells = np.where(is_b == (own == name), table[f"b_{own}"][link], table[f"a_{own}"][link])
        return _merged(cells, starts, ends_at)

    lines = list(csv_lines({name: column(name) for name in _COLUMNS}))
    firsts, names = np.flatnonzero(np.diff(rack[starts], prepend=-1)).tolist(), installation.halls.rack_names
    return {
        f"{names[rack[starts[first]]]}.csv": "\n".join([",".join(_COLUMNS), *lines[first:end], ""])
        for first, end in pairwise([*firsts, len(lines)])
    }


def _entries(installation: Installation) -> tuple[Ints, NDArray[np.bool_], Ints, Ints]:
    """Each link on each list that it is on: the link, whether its b end is the near one, its task and its rack."""
    links, racks = installation.links, installation.devices.rack
    a_rack, b_rack = racks[links.a.device], racks[links.b.device]
    leaves_rack, from_b = a_rack != b_rack, (np.bincount(links.cable) > 1)[links.cable]
    is_pulled, received = (np.bincount(links.cable, leaves_rack) > 0)[links.cable], np.flatnonzero(leaves_rack)
    link, is_b = np.concatenate([np.arange(len(links)), received]), np.concatenate([from_b, ~from_b[received]])
    task = np.concatenate([is_pulled, np.full(len(received), 2)])
    first = installation.first_links[links.cable[link]]
    rack, far_rack = np.where(is_b, b_rack[link], a_rack[link]), np.where(is_b, a_rack[first], b_rack[first])
    order = np.lexsort((link, first, far_rack, task, rack))
    return link[order], is_b[order], task[order], rack[order]


def _merged(cells: Texts, starts: Ints, ends: Ints) -> Texts:
    """One cell for each run: its only value, or else all of them."""
    merged = cells[starts]
    if len(starts) < len(cells):
        differs = np.logical_or.reduceat(cells != np.repeat(merged, ends - starts), starts)
        every, runs = cells.tolist(), zip(starts[differs].tolist(), ends[differs].tolist(), strict=True)
        merged[differs] = [_listed(every[start:end]) for start, end in runs]
    return merged


def _listed(cells: list[str]) -> str:
    text = " + ".join(cells)
    return (
        text if '"' not in text else '"' + " + ".join(cell[1:-1] if cell[:1] == '"' else cell for cell in cells) + '"'
    )
