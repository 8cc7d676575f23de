"""Say what changed in a design or a workspace, and keep automatic names true."""

import re

from fabric.model.errors import quote
from fabric.model.node_text import node_from_text
from fabric.model.site import SETTINGS
from fabric.model.topology import FIELDS, field_title
from fabric.model.units import count, listed, percent
from fabric.planning.design import Design
from fabric.planning.workspace import SECTIONS, Workspace
from fabric.topologies import FAMILIES, size_if_possible
from fabric.views.cost.rollout import phases_text
from fabric.views.wording import automatic_name, has_automatic_name, shown_name

_SIZE = r"\d{1,3}(,\d{3})* (node|GPU)s?"
_TITLES = "|".join(re.escape(family.title) for family in FAMILIES.values())
_AUTOMATIC_NAME = re.compile(rf"({_SIZE} at [\d.,]+:1|({_TITLES}) of {_SIZE})( \(\d+\))?")
_MOST_PINS_TOLD = 5


def truly_named(design: Design) -> Design:
    """Give a design whose automatic name has gone stale, such as `288 nodes at 1:1`, the one that fits it now."""
    if not _AUTOMATIC_NAME.fullmatch(design.name) or has_automatic_name(design):
        return design
    sizing = size_if_possible(design.topology)
    return design.replace(name=automatic_name(sizing)) if sizing else design


def design_changes(old: Design, new: Design) -> str:
    """List the differences, as in `radix 36 → 48 and its notes`."""
    before, after = old.as_dict(), new.as_dict()
    changes = [
        f"{_label(field)} {_shown(field, before[field])} → {_shown(field, value)}"
        for field, value in after.items()
        if field != "name" and value != before[field]
    ]
    changes += ["its notes"] * (old.notes != new.notes)
    return listed(changes + [f"its name, now {quote(new.name)}"] * (old.name != new.name))


def _label(field: str) -> str:
    return field_title(field).lower() if field in FIELDS else field.replace("_", " ")


def _shown(field: str, value: object) -> str:
    if value is None:
        return {"node": "none", "cluster_blueprint": "none", "cluster_spec": "none", "switch": "generic"}.get(
            field, "auto"
        )
    if isinstance(value, int | float):
        return f"{value:,}"
    if field == "phase_nodes":
        return quote(phases_text(str(value), 1), 30)
    return quote(node_from_text(str(value)).name if field == "node" else value, 30)


def upload_message(file_name: str, before: Workspace, after: Workspace) -> str:
    """Say what an upload changed. It leaves each pin in its place, and adds others at the end."""
    updated = [(old, new) for old, new in zip(before.pinned, after.pinned, strict=False) if old != new]
    added = count(len(after.pinned) - len(before.pinned), "new design")
    sentences = [f"Loaded {quote(file_name)}: pinned {added} and opened {quote(shown_name(after.current))}."]
    sentences += [f"Updated {quote(old.name)}: {design_changes(old, new)}." for old, new in updated[:_MOST_PINS_TOLD]]
    if more := len(updated[_MOST_PINS_TOLD:]):
        sentences.append(f"Updated {count(more, 'more pin')}.")
    if before.pinned and after.baseline != before.baseline:
        sentences.append(f"The baseline is now {quote(after.pinned[after.baseline].name)}.")
    if after.threshold != before.threshold:
        sentences.append(f"The all-to-all threshold is now the file's {percent(after.threshold)}.")
    if taken := _settings_taken(before, after):
        sentences.append(f"The file also set the {listed(taken)}.")
    return " ".join(sentences)


def _settings_taken(before: Workspace, after: Workspace) -> list[str]:
    taken = []
    old, new = before.prices, after.prices
    if (old.currency, old.per_usd) != (new.currency, new.per_usd):
        taken.append(f"currency ({new.currency})" if old.currency != new.currency else "exchange rate")
    if old.currency != new.currency and not (old.per_usd and new.per_usd):
        kept = set(old.edits)
    else:
        kept = set(old.converted(new.currency, new.per_usd).edits)
    if priced := {name for (name, _), _ in set(new.edits) - kept}:
        taken.append(f"prices of {count(len(priced), 'part')}")
    if any(getattr(before.site, name) != getattr(after.site, name) for name in SETTINGS):
        taken.append("site settings")
    return taken + [each.words for name, each in SECTIONS.items() if getattr(after, name) != getattr(before, name)]
