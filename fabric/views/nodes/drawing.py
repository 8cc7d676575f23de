"""A node: sockets, PCIe switches, GPUs with their NICs, and below them the GPU links."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from math import cos, log2, pi, sin

from fabric.model.node import Link, LinkKind, NodeTopology, Place
from fabric.model.node_record import write_numbers
from fabric.model.numbers import ceil_div
from fabric.model.units import RateUnit, bandwidth
from fabric.nodes.bandwidth import pair_links
from fabric.views.drawing import Drawing, Point
from fabric.views.style import BLUE, GREY, ORANGE, PINK

LINK_COLOURS: dict[LinkKind, str] = {
    "nvlink": "#4c9a2a",
    "xgmi": "#8a63d2",
    "cxl": "#b08a2e",
    "other": BLUE,
    "pcie": GREY,
}

_WIDTH_PX, _HEIGHT_PX, _BOX_PX = 600, 330, 32
_SOCKET_Y, _SWITCH_Y, _DEVICE_Y, _LINKS_PX = 312, 252, 182, 104
_NIC_WIDTH, _MOST_IN_TREE, _GRID_COLUMNS, _MOST_KEYS = 0.62, 32, 12, 3

_Branch = tuple[list[int], list[int]]
"""The GPUs and the NICs at one place of the PCIe tree."""


def tile(drawing: Drawing, centre: Point, width: float, height: float, colour: str, text: str = "") -> None:
    """A tinted box, on which the theme's text colour reads. Text that does not fit is left out."""
    drawing.box(centre, width, height, colour + "38")
    drawing.box(centre, width, height, colour, hollow=True)
    if text and len(text) * 8.4 <= width + 2:
        drawing.label(centre, text)


def switch_name(link: Link) -> str:
    return "NVSwitch" if link.kind == "nvlink" else f"{link.label} switch"


def draw_links(
    drawing: Drawing, links: Sequence[Link], xs: Mapping[int, float], y: float, depth: float, *, scale: float = 1
) -> None:
    """Draw a bar for a switch and an arc for each direct link, under GPUs whose lower edge is at `y`."""
    span = max(xs.values()) - min(xs.values())
    switches = [link for link in links if link.switched]
    for link in links:
        ends, colour = [xs[gpu] for gpu in link.gpus], LINK_COLOURS[link.kind]
        left, right, width_px = min(ends), max(ends), _line_px(link) * scale
        if link.switched:
            is_crossed = any(left < xs[other.gpus[0]] < right for other in switches if other is not link)
            bar_y = y - depth * (0.8 if is_crossed else 0.45)
            for x in ends:
                drawing.line((x, y), (x, bar_y + 13), colour=colour, width_px=width_px)
            tile(drawing, ((left + right) / 2, bar_y), right - left + 20, 26, colour, switch_name(link))
        else:
            arc = _arc(left, right, y, depth * ((right - left) / span) ** 0.7)
            drawing.line(*arc, colour=colour, width_px=width_px, dashed=not link.fast)


def _arc(left: float, right: float, y: float, depth: float) -> list[Point]:
    angles = [pi * step / 16 for step in range(17)]
    return [((left + right - (right - left) * cos(angle)) / 2, y - depth * sin(angle)) for angle in angles]


def _line_px(link: Link) -> float:
    return round(min(8, max(1, 1.5 * log2(link.total_gbyte_s / 12.5))), 1)


def node_drawing(node: NodeTopology, unit: RateUnit, picked: Sequence[int] = (), busy: Collection[int] = ()) -> str:
    """Draw a node. With `picked`, those GPUs and the links between them stand out."""
    colours = {gpu: PINK if gpu in picked else GREY if gpu in busy else BLUE for gpu in range(node.gpu_count)}
    if node.gpu_count > _MOST_IN_TREE:
        return _grid(colours, busy)
    drawing = Drawing((0, _WIDTH_PX), (0, _HEIGHT_PX), _WIDTH_PX, _HEIGHT_PX)
    xs, width = _draw_tree(drawing, node)
    for gpu, x in xs.items():
        _gpu(drawing, (x, _DEVICE_Y), width, gpu, colours[gpu], busy)
    chosen = [link for link in node.links if not picked or len(set(link.gpus) & set(picked)) > 1]
    draw_links(drawing, chosen, xs, _DEVICE_Y - _BOX_PX / 2, _LINKS_PX)
    if picked:
        draw_links(
            drawing, [link for link in node.links if link not in chosen], xs, _DEVICE_Y - 16, _LINKS_PX, scale=0.2
        )
    if node.domain_gpus:
        drawing.label(
            (_WIDTH_PX / 2, 90), f"The switch joins {node.domain_gpus} GPUs on {node.nodes_per_domain} such nodes"
        )
    _draw_key(drawing, node, unit)
    return drawing.svg(f"The inside of {node.name}")


def _gpu(drawing: Drawing, centre: Point, width: float, gpu: int, colour: str, busy: Collection[int]) -> None:
    tile(drawing, centre, width, _BOX_PX, colour, "×" if gpu in busy else f"GPU {gpu}" if width > 56 else str(gpu))
    if colour == PINK:
        drawing.box(centre, width, _BOX_PX, PINK + "70")


def _grid(colours: Mapping[int, str], busy: Collection[int]) -> str:
    height_px, pitch = ceil_div(len(colours), _GRID_COLUMNS) * 42, _WIDTH_PX / _GRID_COLUMNS
    drawing = Drawing((0, _WIDTH_PX), (0, height_px), _WIDTH_PX, height_px)
    for gpu, colour in colours.items():
        row, column = divmod(gpu, _GRID_COLUMNS)
        _gpu(drawing, ((column + 0.5) * pitch, height_px - 21 - 42 * row), pitch - 8, gpu, colour, busy)
    return drawing.svg(f"{len(colours)} GPUs")


def _branches(node: NodeTopology) -> dict[str, dict[tuple[int, ...], _Branch]]:
    """Group devices by socket, or else NUMA node, then by PCIe switch; () holds those on the host itself."""
    places = [*node.gpus, *(nic.place for nic in node.nics)]
    numa_of = {place.pcie[0]: place.numa for place in places if place.pcie and place.numa is not None}

    def host(place: Place) -> str:
        if place.socket is not None:
            return f"Socket {place.socket}"
        numa = numa_of.get(place.pcie[0]) if place.numa is None and place.pcie else place.numa
        return f"NUMA {numa}" if numa is not None else f"Root {place.pcie[0]}" if place.pcie else "Host"

    hosts: dict[str, dict[tuple[int, ...], _Branch]] = defaultdict(lambda: defaultdict(lambda: ([], [])))
    for index, place in enumerate(places):
        gpus, nics = hosts[host(place)][place.pcie if place.pcie and len(place.pcie) > 2 else ()]
        if index < node.gpu_count:
            gpus.append(index)
        else:
            nics.append(index - node.gpu_count)
    return hosts


def _draw_tree(drawing: Drawing, node: NodeTopology) -> tuple[dict[int, float], float]:
    """Draw all but the GPUs, and return their centres and width. Over 12 NICs get one box for each branch."""
    hosts = _branches(node)

    def nic_boxes(nics: list[int]) -> list[list[int]]:
        return [nics] if nics and len(node.nics) > 12 else [[nic] for nic in nics]

    boxes = sum(len(nic_boxes(nics)) for branches in hosts.values() for _, nics in branches.values())
    slot = min(110, _WIDTH_PX / (node.gpu_count + boxes * _NIC_WIDTH))
    x = (_WIDTH_PX - slot * (node.gpu_count + boxes * _NIC_WIDTH)) / 2
    xs, top = {}, _DEVICE_Y + _BOX_PX / 2
    for title, branches in hosts.items():
        host_left = x
        for path, (gpus, nics) in branches.items():
            left, stems = x, []
            for gpu in gpus:
                xs[gpu] = x + slot / 2
                stems.append(xs[gpu])
                x += slot
            for group in nic_boxes(nics):
                stems.append(x + slot * _NIC_WIDTH / 2)
                colour = ORANGE if any(node.nics[nic].fabric for nic in group) else GREY
                label = str(group[0]) if len(group) == 1 else f"×{len(group)}"
                tile(drawing, (stems[-1], _DEVICE_Y + 4), slot * _NIC_WIDTH - 5, _BOX_PX - 8, colour, label)
                x += slot * _NIC_WIDTH
            for stem in stems:
                drawing.line((stem, top), (stem, _SWITCH_Y - 13 if path else _SOCKET_Y - 16), colour=GREY, width_px=1.5)
            if path:
                middle = (left + x) / 2
                tile(drawing, (middle, _SWITCH_Y), x - left - 5, 26, GREY, "PCIe switch" if x - left > 110 else "PCIe")
                drawing.line((middle, _SWITCH_Y + 13), (middle, _SOCKET_Y - 16), colour=GREY, width_px=1.5)
        span = x - host_left
        tile(drawing, ((host_left + x) / 2, _SOCKET_Y), span - 5, _BOX_PX, GREY, title if span > 72 else "Host")
    return xs, slot - 6


def _draw_key(drawing: Drawing, node: NodeTopology, unit: RateUnit) -> None:
    sorts = {(link.total_gbyte_s, link.label): link for link in pair_links(node).values()}
    for row, sort in enumerate(sorted(sorts, reverse=True)[:_MOST_KEYS]):
        link, y = sorts[sort], 50 - 20 * row
        drawing.line((4, y), (30, y), colour=LINK_COLOURS[link.kind], width_px=_line_px(link), dashed=not link.fast)
        each = "GPU" if link.switched else "pair"
        more = ", and slower" if row == _MOST_KEYS - 1 < len(sorts) - 1 else ""
        drawing.label(
            (38, y), f"{link.label}: {link.count} × {bandwidth(link.gbyte_s, unit)} per {each}{more}", anchor="start"
        )
    if not sorts:
        drawing.label((4, 50), "No GPU links: PCIe only" if node.links_known else "GPU links unknown", anchor="start")
    off_fabric = [index for index, nic in enumerate(node.nics) if not nic.fabric]
    keys = [(BLUE, "GPU, large box"), (ORANGE, "NIC, small box" * bool(node.fabric_nics))]
    keys.append((GREY, f"NIC {write_numbers(off_fabric)[:8]}: off fabric" if off_fabric else ""))
    for row, (colour, text) in enumerate(key for key in keys if key[1]):
        side_px = 18 if colour == BLUE else 10
        tile(drawing, (420, 50 - 20 * row), side_px, side_px, colour)
        drawing.label((434, 50 - 20 * row), text, anchor="start")
