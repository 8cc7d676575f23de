"""The design fields that say in which phases a cluster is bought."""

import re
from itertools import pairwise
from typing import Literal, get_args

from fabric.model.errors import DesignError, quote
from fabric.model.fields import nodes_in_racks
from fabric.model.limits import MAX_PHASES
from fabric.model.quantities import is_unset

PhasePolicy = Literal["spines-first", "as-needed"]
POLICIES: tuple[PhasePolicy, ...] = get_args(PhasePolicy)
SPINES_FIRST = POLICIES[0]

PHASE_FIELDS = {
    "phase_nodes": "The node counts after each phase but the last, such as 288 576, or 16 32 racks.",
    "phase_policy": "spines-first buys early what spares later recabling; as-needed buys the fewest switches.",
    "phase_shown": "The phase, from 1, after which to take the cluster. Auto: the last.",
}

_COUNT = r"[1-9]\d{0,2}(?:,\d{3})+|\d{1,10}(?:\.0{1,2})?"


def parse_phase_nodes(raw: object, node_text: object = None) -> str | None:
    """Rising counts with a space between them, from a list or from text such as `1,024; 2,048` or `16, 32 racks`."""
    text = " ".join(map(str, raw)) if isinstance(raw, list | tuple) else raw
    if is_unset(text):
        return None
    bare, nodes_each = str(text).strip("[]() ")[:1000], 1
    if bare.lower().endswith(("rack", "racks")):
        bare, nodes_each = re.sub("racks?", " ", bare, flags=re.IGNORECASE).strip(), _nodes_per_rack(text, node_text)
    words = [word.strip(",") for word in re.split(r"[\s;/|]+", bare)]
    # 288,576 could be two phases or one number, but 64,1024 and 1,024 can be only one of them.
    if len(words) == 1 and re.fullmatch(r"[1-9]\d{0,2}(,[1-9]\d\d)+", words[0]):
        parts = [int(part) for part in words[0].split(",")]
        if parts[0] > 9 and parts == sorted(set(parts)):
            raise DesignError(
                f"phase_nodes {quote(text)} could be one number or several. Put a space between phases, and "
                "leave out thousands commas.",
                "phase_nodes",
            )
    words = [part for word in words if word for part in ([word] if re.fullmatch(_COUNT, word) else word.split(","))]
    counts = [int(float(word.replace(",", ""))) if re.fullmatch(_COUNT, word) else 0 for word in words]
    if not 0 < len(counts) < MAX_PHASES or any(a >= b for a, b in pairwise([0, *counts])):
        raise DesignError(
            f"phase_nodes cannot be {quote(text)}. Give up to {MAX_PHASES - 1} rising node counts, one for each phase "
            "before the last, such as 288 576.",
            "phase_nodes",
        )
    return " ".join(str(count * nodes_each) for count in counts)


def _nodes_per_rack(text: object, node_text: object) -> int:
    try:
        return nodes_in_racks("1 rack", node_text) or 1
    except DesignError:
        raise DesignError(
            f"phase_nodes {quote(text)} needs a node type that is sold by the rack, such as gb200-nvl72. "
            "Give numbers of nodes.",
            "phase_nodes",
        ) from None


def phase_counts(phase_nodes: str | None) -> tuple[int, ...]:
    return tuple(map(int, (phase_nodes or "").split()))


def parse_phase_policy(raw: object) -> PhasePolicy:
    word = re.sub(r"[\s_-]+", "-", str(raw).strip().lower())
    if is_unset(raw):
        return SPINES_FIRST
    if policy := next((policy for policy in POLICIES if policy == word), None):
        return policy
    raise DesignError(f"phase_policy cannot be {quote(raw)}. Choose from: {', '.join(POLICIES)}.", "phase_policy")


def parse_phase_shown(raw: object, phase_count: int) -> int | None:
    """Read the number of the phase to show. None stands for the last."""
    if is_unset(raw):
        return None
    found = re.fullmatch(r"(\d{1,3})(?:[.,]0+)?", str(raw).strip())
    if not found or not 1 <= int(found[1]) <= phase_count:
        way_out = (
            f"Give 1 to {phase_count}." if phase_count > 1 else "Give phase_nodes first: this design has one phase."
        )
        raise DesignError(f"There is no phase {quote(raw)}. {way_out}", "phase_shown")
    return None if int(found[1]) == phase_count else int(found[1])
