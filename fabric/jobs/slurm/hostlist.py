"""Slurm's hostlists: `gpu[01-04,07],rack[1-2]n[1-8]`."""

import re
from collections.abc import Iterable
from itertools import groupby, product
from math import prod

from fabric.jobs.limits import MAX_HOST_CHARACTERS, MAX_NODES
from fabric.model.errors import FabricError, quote

_ITEM = re.compile(r"(?:[^\s,\[\]]++|\[[^\[\]]*+\])++")
_BRACKETS = re.compile(r"\[([^\[\]]*)\]")
_RANGE = re.compile(r"\s*([0-9]{1,18})(?:-([0-9]{1,18}))?\s*")

_Span = tuple[int, int, int]
"""First number, last number and padded width."""


def expand(hostlist: str, most: int = MAX_NODES) -> list[str]:
    """The names in the order written. They are counted first, so an absurd range costs nothing."""
    if _ITEM.sub("", hostlist).replace(",", "").strip():
        raise FabricError(f"The brackets of {quote(hostlist)} do not pair up. Write ranges like gpu[01-04,07].")
    items, total = [], 0
    for item in _ITEM.finditer(hostlist):
        parts = _BRACKETS.split(written := item[0])
        ranges = [[_span(text, written) for text in part.split(",")] for part in parts[1::2]]
        digits = sum(max(max(width, len(str(last))) for _, last, width in spans) for spans in ranges)
        if sum(map(len, parts[::2])) + digits > MAX_HOST_CHARACTERS:
            raise FabricError(f"{quote(written)} is longer than {MAX_HOST_CHARACTERS} characters. Shorten the name.")
        total += prod(sum(last - first + 1 for first, last, _ in spans) for spans in ranges)
        if total > most:
            raise FabricError(f"{quote(hostlist)} names more than the {most:,} that can be read. Check its ranges.")
        items.append((parts[::2], ranges))
    return [name for texts, ranges in items for name in _names(texts, ranges)]


def _span(text: str, item: str) -> _Span:
    found = _RANGE.fullmatch(text)
    if not found:
        raise FabricError(f"{quote(text)} in {quote(item)} is not a number or a range. Write it like gpu[01-04,07].")
    first, last = int(found[1]), int(found[2] or found[1])
    if last < first:
        raise FabricError(f"The range {quote(text)} in {quote(item)} runs backwards. Put the lower number first.")
    return first, last, len(found[1])


def _names(texts: list[str], ranges: list[list[_Span]]) -> Iterable[str]:
    endings = [
        [f"{number:0{width}}{text}" for first, last, width in spans for number in range(first, last + 1)]
        for spans, text in zip(ranges, texts[1:], strict=True)
    ]
    return map("".join, product(texts[:1], *endings))


def compress(names: Iterable[str]) -> str:
    """A hostlist that expands to these names, in this order."""
    items = []
    for (stem, width), group in groupby(names, key=_stem_and_width):
        run = list(group)
        if len(run) == 1 or not width:
            items += run
            continue
        spans = []
        for _, places in groupby(enumerate(name[len(stem) :] for name in run), key=lambda at: int(at[1]) - at[0]):
            numbers = [number for _, number in places]
            spans.append(numbers[0] if len(numbers) == 1 else f"{numbers[0]}-{numbers[-1]}")
        items.append(f"{stem}[{','.join(spans)}]")
    return ",".join(items)


def _stem_and_width(name: str) -> tuple[str, int]:
    stem = name.rstrip("0123456789")
    return stem, len(name) - len(stem)


def natural_order(name: str) -> list[str | int]:
    """A sort key for Slurm's order of nodes: gpu2 comes before gpu10, and case counts."""
    return [int(part) if place % 2 else part for place, part in enumerate(re.split("([0-9]+)", name))]
