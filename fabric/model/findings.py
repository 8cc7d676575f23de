"""What a design has to say beside its figures."""

from dataclasses import dataclass, field
from typing import Literal

from fabric.model.errors import Changes


@dataclass(frozen=True)
class Finding:
    """A warning or a note, as data: what is the matter, at which field, and the remedy."""

    what: str
    where: str
    remedy: str = ""
    fix: Changes = field(default_factory=dict)
    level: Literal["warning", "note"] = "warning"

    def __str__(self) -> str:
        return f"{self.what} {self.remedy}".strip()


@dataclass(frozen=True)
class Step:
    """How one figure was obtained: the formula, then the same with the design's numbers."""

    figure: str
    formula: str
    worked: str
    remark: str = ""
