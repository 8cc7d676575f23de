"""Rows of switches in a drawing. Long rows are drawn in blocks, as more lines only blur."""

from dataclasses import dataclass
from itertools import pairwise

from fabric.model.numbers import ceil_div
from fabric.views.drawing import Drawing, Point
from fabric.views.style import BLUE, FAINT, ORANGE, RAIL_COLOURS

MOST_LINES = 330
MOST_BOXES = 36
BOX_HEIGHT = 0.085
_BLOCKS = 16


@dataclass(frozen=True)
class Block:
    """Things `first` up to `end`, counted from 0, of a row of `total` that spans the sheet."""

    first: int
    end: int
    total: int

    @property
    def x(self) -> float:
        return (self.first + self.end) / 2 / self.total

    @property
    def width(self) -> float:
        return (self.end - self.first) / self.total

    @property
    def box_width(self) -> float:
        return min(0.07, self.width * 0.72)


def row_of(total: int, most_blocks: int) -> list[Block]:
    blocks = min(total, most_blocks)
    edges = [total * place // blocks for place in range(blocks + 1)]
    return [Block(first, end, total) for first, end in pairwise(edges)]


def draw_row(drawing: Drawing, row: list[Block], y: float, colour: str) -> None:
    for block in row:
        drawing.box((block.x, y), block.box_width, BOX_HEIGHT, colour)


def draw_leaves(drawing: Drawing, leaves: range, rails: int, centre: Point, width: float, *, hollow: bool) -> None:
    """Draw one box for these leaves, with a stripe for each rail among them."""
    stripes = sorted({leaf % rails for leaf in leaves[:rails]})[: len(RAIL_COLOURS)]
    for place, rail in enumerate(stripes):
        x = centre[0] + width * ((place + 0.5) / len(stripes) - 0.5)
        drawing.box((x, centre[1]), width / len(stripes), BOX_HEIGHT, rail_colour(rail, rails), hollow=hollow)


def draw_leaf_row(drawing: Drawing, row: list[Block], y: float, rails: int, in_use: int) -> None:
    for block in row:
        leaves = range(block.first, block.end)
        draw_leaves(drawing, leaves, rails, (block.x, y), block.box_width, hollow=block.first >= in_use)


def rail_colour(rail: int, rails: int) -> str:
    return RAIL_COLOURS[rail % len(RAIL_COLOURS)] if rails > 1 else BLUE


def rails_caption(rails: int) -> str:
    return f" Leaves take the {rails} rails in turn, a shade for each." if rails > 1 else ""


def draw_links(drawing: Drawing, pairs: list[tuple[Block, Block]], low: float, high: float) -> None:
    """Join each pair of blocks by a line, and make those of the first block stand out."""
    for below, above in pairs:
        drawing.line((below.x, low), (above.x, high), colour=FAINT)
    for below, above in pairs:
        if below.first == 0:
            drawing.line((below.x, low), (above.x, high), colour=ORANGE, width_px=2)


def bipartite_rows(below: int, above: int) -> tuple[list[Block], list[Block], str]:
    """Lay out two rows in which all join all, with a remark for the caption if a box stands for several."""
    if below * above <= MOST_LINES and max(below, above) <= MOST_BOXES:
        return row_of(below, below), row_of(above, above), ""
    remark = f" A box stands for up to {ceil_div(max(below, above), _BLOCKS):,} switches."
    return row_of(below, _BLOCKS), row_of(above, _BLOCKS), remark
