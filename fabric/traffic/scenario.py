"""What to run on a fabric. Light to import, so that commands can list the choices."""

from dataclasses import dataclass

from fabric.model.errors import FabricError, quote
from fabric.model.limits import MAX_SEED

POOL_TO_POOL = "pool-to-pool"
PATTERNS = ("uniform", "next-leaf", "next-pod", "next-group", "permutation", "rings")
"""The patterns that any fabric can run."""
ALL_PATTERNS = (*PATTERNS, POOL_TO_POOL)
ROUTINGS = ("ecmp", "valiant", "hashed", "optimal")
MAX_TRIALS = 10_000


@dataclass(frozen=True)
class Scenario:
    """A pattern and a routing. `subset` is empty for all nodes, a count, `random:` and a count, or wildcard names.

    From pool to pool, the subset sends to the `receivers`; by default the main pool to the one named storage.
    """

    pattern: str = "uniform"
    routing: str = "ecmp"
    subset: str = ""
    seed: int = 0
    receivers: str = ""

    def __post_init__(self) -> None:
        for field, value, choices in (("pattern", self.pattern, ALL_PATTERNS), ("routing", self.routing, ROUTINGS)):
            if value not in choices:
                raise FabricError(f"{field} cannot be {quote(value)}. Choose from: {', '.join(choices)}.")
        if self.receivers and self.pattern != POOL_TO_POOL:
            raise FabricError(f"Only the pattern {POOL_TO_POOL} has nodes that receive. Choose it, or name none.")
        if not 0 <= self.seed <= MAX_SEED:
            raise FabricError(f"seed cannot be {quote(self.seed)}. Choose a whole number from 0 to {MAX_SEED:,}.")

    @property
    def uses_blocks(self) -> bool:
        """Whether the pattern needs to know each leaf's block, which is its pod or group."""
        return self.pattern in ("next-pod", "next-group")
