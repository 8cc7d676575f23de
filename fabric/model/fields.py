"""Field names as people write them, and the near misses that must not pass for notes."""

import json
import re
import unicodedata
from numbers import Real

from fabric.model.errors import DesignError, FabricError, quote
from fabric.model.node_text import node_from_text, node_to_text
from fabric.model.numbers import DecimalMark, parse_number
from fabric.model.quantities import bare_word, is_auto, parse_quantity, read_number, unit_in_name
from fabric.model.topology import ALIASES, FIELDS, field_choices, field_range, field_title
from fabric.model.units import number

_NOTE_NAMES = {"note", "notes", "comment", "comments", "source"}

# Words that plainly mean a field, though no typing slip leads to them.
_OTHER_WORDS = {
    "leaves": ("leaf", "leafs", "leaf_switches", "num_leaves"),
    "link_gbit_s": ("link", "speed", "gbps", "gbit_s", "link_gbps", "link_gbit", "link_gb_s", "speed_gbit_s"),
    "down": ("downlink", "downlinks", "down_up", "ratio"),
    "up": ("uplink", "uplinks"),
    "nodes": ("servers", "hosts", "num_nodes"),
    "radix": ("ports", "switch_ports", "switch_radix"),
}

_DOWN_UP = re.compile(r"(\d{1,4}) ?: ?(\d{1,4})")
_RACKS = re.compile(r"racks?\s*$", re.IGNORECASE)
_REMARK = re.compile(r"(?<=\S)\s*[(\[]([^()\[\]]*)[)\]]\s*$")
# Any other remark, such as GB/s or per rack, may change what the numbers mean.
_HARMLESS_REMARK = re.compile(r"Gb/s|(?i:gbit(/s)?|gbps|ports?|per port|count|number|#|optional|text|)")


def normalise(heading: str) -> str:
    """`Link Gbit/s`, `linkGbitS` and `link-gbit-s (per port)` are all `link_gbit_s`."""
    text = unicodedata.normalize("NFKC", heading[:200])
    if (remark := _REMARK.search(text)) and _HARMLESS_REMARK.fullmatch(remark[1].strip()):
        text = text[: remark.start()]
    return "_".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z]{2})(?=[A-Z])", "_", text).lower()))


def _squeezed(name: str) -> str:
    return normalise(name).replace("_", "")


_SPELLINGS = {"name": "name", "switch": "switch"} | {
    _squeezed(spelling): field for field in FIELDS for spelling in (field, field_title(field))
}
_SPELLINGS |= {_squeezed(alias): field for alias, field in ALIASES.items()}
_CONFUSIONS = {_squeezed(word): field for field, words in _OTHER_WORDS.items() for word in words}


def field_named(heading: str) -> str | None:
    """The field that a heading names, by its name or its label in the app."""
    return _SPELLINGS.get(_squeezed(heading))


def near_miss(heading: str) -> str | None:
    """The field that a heading was probably meant to name."""
    word = _squeezed(_REMARK.sub("", heading[:200]))
    if word in _NOTE_NAMES or len(word) < 3:
        return None
    if word in _CONFUSIONS:
        return _CONFUSIONS[word]
    if word in _SPELLINGS:
        return _SPELLINGS[word]
    # Only a misspelling needs it, so other commands do not wait for it to load.
    from rapidfuzz.distance import OSA

    for spelling, field in _SPELLINGS.items():
        if OSA.distance(word, spelling) <= (2 if len(spelling) >= 8 else 1):
            return field
    return None


def unknown_field_message(heading: str) -> str:
    meant = field_named(heading) or near_miss(heading)
    hint = f"Did you mean {meant}?" if meant else f"The fields are name, switch, {', '.join(FIELDS)}."
    return f"{quote(heading)} is not a field of a design. {hint}"


def parse_field(field: str, raw: object, decimal_mark: DecimalMark = "typed") -> int | float | str | None:
    """The value in range, or None for auto."""
    if isinstance(raw, str):
        raw = raw.strip().strip("\u200b\ufeff")
    # pandas gives NaN for an empty cell.
    if is_auto(raw) or (isinstance(raw, float) and raw != raw):
        return None
    if field == "node":
        return _canonical_node(raw)
    if choices := field_choices(field):
        spellings = {bare_word(choice): choice for choice in choices}
        if bare_word(str(raw)) not in spellings:
            raise _refusal(field, raw)
        return spellings[bare_word(str(raw))]

    if field in ("down", "up") and (ports := _DOWN_UP.fullmatch(str(raw))):
        raise DesignError(
            f"{field} takes one number of ports, not {quote(raw)}. For {ports[1]} ports down and {ports[2]} up, "
            f"give down as {ports[1]} and up as {ports[2]} (--down {ports[1]} --up {ports[2]}).",
            field,
        )
    whole = FIELDS[field].annotation is not float
    if isinstance(raw, str):
        try:
            raw = parse_quantity(raw, field_range(field), unit=unit_in_name(field), whole=whole, mark=decimal_mark)
        except FabricError as error:
            raise DesignError(f"{error} {_expectation(field)}", field) from None
    least, most = field_range(field)
    if isinstance(raw, bool) or not isinstance(raw, Real) or raw < least or raw > most:
        raise _refusal(field, raw)
    value = float(raw)
    if whole and not value.is_integer():
        raise _refusal(field, raw)
    return int(value) if whole else value


def nodes_in_racks(raw: object, node_text: object) -> int | None:
    """Count the nodes in `8 racks` of a node type that is sold by the rack. Other text gives None."""
    if not isinstance(raw, str) or not _RACKS.search(raw[:100]):
        return None
    node = node_from_text(str(text)) if (text := parse_field("node", node_text)) else None
    if node is None or not node.domain_gpus:
        raise DesignError(
            f"{quote(raw)} needs a node type that is sold by the rack, such as gb200-nvl72. Give a number of nodes.",
            "nodes",
        )
    try:
        racks = read_number(_RACKS.sub("", raw), "racks", 1, field_range("nodes")[1], whole=True)
    except FabricError as error:
        raise DesignError(str(error), "nodes") from None
    return int(racks) * node.nodes_per_domain


def parse_threshold(raw: object, decimal_mark: DecimalMark = "typed") -> float:
    """The share of line rate from which a design is fit for all-to-all: `0.7` or `70%`."""
    text = str(raw).strip()
    try:
        scale = 100 if "%" in text else 1
        value = parse_number(text.removesuffix("%"), decimal_mark=decimal_mark, within=(0, scale)) / scale
    except FabricError:
        value = 0
    if not 0.01 <= value <= 1:
        raise FabricError(f"The all-to-all threshold cannot be {quote(raw)}. Give 0.01 to 1, or 1% to 100%.")
    return value


def _canonical_node(raw: object) -> str | None:
    """Write a node as the one line that a design holds. A JSON file may give it as an object."""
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
