"""Numbers: reading them as people type them and spreadsheets save them, and a few steps of arithmetic."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from math import inf, isqrt
from typing import Any, Literal, overload

import numpy as np
from numpy.typing import NDArray

from fabric.model.errors import FabricError, quote

DecimalMark = Literal[".", ",", "unknown", "typed"]
"""The mark that a file has shown to be its own. `typed` text is probably English, but may not be."""

_SPACED_GROUPS = re.compile(r"(?<=\d)[ '’_](?=\d{3}(?!\d))")
_GROUPED = r"[1-9]\d{0,2}(?:%s\d{3})+|[1-9]\d?(?:%s\d\d)+%s\d{3}"
_PATTERNS = {
    mark: re.compile(
        rf"[+-]?(?:(?:\d+|{_GROUPED % ((re.escape(group),) * 3)})(?:{re.escape(mark)}\d*)?|{re.escape(mark)}\d+)"
        r"(?:[eE][+-]?\d{1,2})?",
        re.ASCII,
    )
    for mark, group in ((".", ","), (",", "."))
}
_MOST_CHARACTERS = 40


def readings_of(text: str) -> dict[str, float]:
    """The value of `text` under each decimal mark that makes it a number."""
    if len(text) > _MOST_CHARACTERS:
        return {}
    plain = _SPACED_GROUPS.sub("", unicodedata.normalize("NFKC", text).strip().replace("−", "-"))
    return {
        mark: float(plain.replace("," if mark == "." else ".", "").replace(mark, "."))
        for mark, pattern in _PATTERNS.items()
        if pattern.fullmatch(plain)
    }


def infer_decimal_mark(cells: Iterable[str]) -> DecimalMark:
    """The mark that a file's unambiguous numbers, such as `12,5`, agree on."""
    marks = {next(iter(readings)) for readings in map(readings_of, set(cells)) if len(readings) == 1}
    return "." if marks == {"."} else "," if marks == {","} else "unknown"


def parse_number(
    text: str,
    *,
    whole: bool = False,
    decimal_mark: DecimalMark = "typed",
    within: tuple[float, float] = (-inf, inf),
    is_money: bool = False,
) -> float:
    """Read `1,024`, `1 024`, `12,5` or `1.024,0`, and refuse to guess where two readings remain.

    A reading outside `within` gives way to one inside. The caller checks the range.
    """
    readings = readings_of(text)
    if not readings:
        raise FabricError(f"{quote(text)} is not a number.")
    if len(readings) > 1 and (mark := _settled_mark(text, decimal_mark, whole, is_money)):
        readings = {mark: readings[mark]}
    values = {value for value in readings.values() if value.is_integer() or not whole}
    if not values:
        raise FabricError(f"{quote(text)} is not a whole number.")
    values = {value for value in values if within[0] <= value <= within[1]} or {max(values)}
    if len(values) > 1:
        small, large = sorted(values, key=abs)
        plain = f"{small:g}" if f"{small:g}" != f"{small:.3f}" else f"{small:.4f}"
        raise FabricError(f"{quote(text)} could mean {small:g} or {large:g}. Write {plain} or {large:g}.")
    return values.pop()


def _settled_mark(text: str, decimal_mark: DecimalMark, whole: bool, is_money: bool) -> str | None:
    """Choose the decimal mark of a text such as `26.500`, or None if both remain possible."""
    if decimal_mark in (",", "unknown"):
        return "," if decimal_mark == "," else None
    # The app itself writes 26,500, so a comma before three digits groups thousands.
    if "." not in text:
        return "."
    # Speeds and rates such as 53.125 have three decimals, but are not written with a last zero.
    is_padded = text.strip().endswith("0")
    is_doubtful = (is_money or whole or is_padded) if decimal_mark == "typed" else (is_money and is_padded)
    return None if is_doubtful else "."


def plain_number(value: float) -> int | float:
    """200 for 200.0, so that files and links show numbers as they were typed."""
    return int(value) if float(value).is_integer() else value


def without_noise(value: float) -> float:
    """Round away floating-point error, so that 1799.9999999999998 is 1800.0."""
    return float(f"{value:.14g}")


@lru_cache(maxsize=4096)
def divisors(number: int) -> tuple[int, ...]:
    """List a number's divisors, rising from 1 to the number itself."""
    low = [each for each in range(1, isqrt(number) + 1) if number % each == 0]
    return tuple(sorted({*low, *(number // each for each in low)}))


def place_in_group(values: NDArray[Any]) -> NDArray[Any]:
    """For each entry, how many before it have the same value: 0, 0, 1 for 7, 3, 7."""
    order, counts = np.argsort(values, kind="stable"), np.empty(len(values), dtype=np.int64)
    counts[order] = np.arange(len(values)) - np.searchsorted(values[order], values[order])
    return counts


@overload
def ceil_div(amount: int, size: int) -> int: ...
@overload
def ceil_div(amount: NDArray[Any], size: int | NDArray[Any]) -> NDArray[Any]: ...
@overload
def ceil_div(amount: int, size: NDArray[Any]) -> NDArray[Any]: ...
def ceil_div(amount: Any, size: Any) -> Any:
    """Divide and round up, exactly at any size."""
    return -(-amount // size)
