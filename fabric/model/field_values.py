"""A field's value from a cell, a flag, a URL parameter or a Python argument."""

import json
import re
from numbers import Real

from fabric.model.errors import DesignError, FabricError, quote
from fabric.model.node_text import node_from_text, node_to_text
from fabric.model.numbers import DecimalMark, parse_number
from fabric.model.topology import FIELDS, field_choices, field_range
from fabric.model.units import number

# A capital B followed by /s is bytes, which is another number; it is refused, not converted.
_GBIT_SUFFIX = re.compile(r"\s*(?:[Gg](?:b/s|b|bE)?|(?i:gbit(?:/s)?|gbps))$")


def parse_field(field: str, raw: object, decimal_mark: DecimalMark = ".") -> int | float | str | None:
    """The value in range, or None for auto."""
    if isinstance(raw, str):
        raw = raw.strip().strip("\u200b\ufeff")
    # pandas gives NaN for an empty cell.
    if raw is None or (isinstance(raw, float) and raw != raw) or str(raw).lower() in ("", "auto"):
        return None
    if field == "node":
        return _canonical_node(raw)
    if choices := field_choices(field):
        spellings = {_letters(choice): choice for choice in choices}
        if _letters(str(raw)) not in spellings:
            raise _refusal(field, raw)
        return spellings[_letters(str(raw))]

    whole = FIELDS[field].annotation is not float
    if isinstance(raw, str):
        text = _GBIT_SUFFIX.sub("", raw[:100]) if field.endswith("_gbit_s") else raw
        try:
            raw = parse_number(text, whole=whole, decimal_mark=decimal_mark)
        except FabricError as error:
            raise DesignError(f"{error} {_expectation(field)}", field) from None
    least, most = field_range(field)
    if isinstance(raw, bool) or not isinstance(raw, Real) or raw < least or raw > most:
        raise _refusal(field, raw)
    value = float(raw)
    if whole and not value.is_integer():
        raise _refusal(field, raw)
    return int(value) if whole else value


def parse_threshold(raw: object, decimal_mark: DecimalMark = ".") -> float:
    """The share of line rate from which a design is fit for all-to-all: `0.7` or `70%`."""
    text = str(raw).strip()
    try:
        value = parse_number(text.removesuffix("%"), decimal_mark=decimal_mark) / (100 if "%" in text else 1)
    except FabricError:
        value = 0
    if not 0.01 <= value <= 1:
        raise FabricError(f"The all-to-all threshold cannot be {quote(raw)}. Give 0.01 to 1, or 1% to 100%.")
    return value


def _canonical_node(raw: object) -> str | None:
    """In a JSON file the node's text may stand as an object."""
    text = json.dumps(raw, default=str) if isinstance(raw, dict) else str(raw)
    try:
        return None if text.lower() == "none" else node_to_text(node_from_text(text))
    except FabricError as error:
        raise DesignError(str(error), "node") from None


def _refusal(field: str, raw: object) -> DesignError:
    shown = f"{raw:.15g}" if isinstance(raw, float) else raw
    return DesignError(f"{field} cannot be {quote(shown)}. {_expectation(field)}", field)


def _expectation(field: str) -> str:
    if choices := field_choices(field):
        return f"Choose from: {', '.join(choices)}."
    least, most = field_range(field)
    kind = "a speed in Gbit/s" if field.endswith("_gbit_s") else "a whole number"
    return f"Give {field} as {kind} from {number(least)} to {number(most)}, or leave it empty."


def _letters(text: str) -> str:
    return re.sub(r"[\s_-]", "", text.lower())
