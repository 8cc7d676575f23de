"""Field names as people write them, and the near misses that must not pass for notes."""

import re
import unicodedata

from fabric.model.errors import quote
from fabric.model.topology import ALIASES, FIELDS, field_title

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
    for spelling, field in _SPELLINGS.items():
        if _within_slips(word, spelling, 2 if len(spelling) >= 8 else 1):
            return field
    return None


def unknown_field_message(heading: str) -> str:
    meant = field_named(heading) or near_miss(heading)
    hint = f"Did you mean {meant}?" if meant else f"The fields are name, switch, {', '.join(FIELDS)}."
    return f"{quote(heading)} is not a field of a design. {hint}"


def _within_slips(a: str, b: str, slips: int) -> bool:
    """Whether so many added, lost, changed or swapped letters turn one word into the other."""
    if abs(len(a) - len(b)) > slips:
        return False
    while a and b and a[0] == b[0]:
        a, b = a[1:], b[1:]
    if a == b or not slips:
        return a == b
    rests = [(a[1:], b), (a, b[1:]), (a[1:], b[1:])]
    if a[:2] == b[1::-1]:
        rests.append((a[2:], b[2:]))
    return any(_within_slips(*rest, slips - 1) for rest in rests)
