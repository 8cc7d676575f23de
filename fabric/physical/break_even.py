"""What a cheaper fabric may cost in speed before the cluster as a whole loses by it."""

from dataclasses import dataclass

from fabric.model.parts import GPU, NODE
from fabric.physical.bill import Bill


@dataclass(frozen=True)
class BreakEven:
    """`saving` is negative for a dearer fabric. `cluster_cost` is with the baseline's fabric, at this size."""

    saving: float
    cluster_cost: float
    currency: str
    size: int
    noun: str
    price_each: float
    is_scaled: bool

    @property
    def share(self) -> float:
        """Work per unit of money is equal when throughput changes by this share."""
        return abs(self.saving) / self.cluster_cost


def break_even(bill: Bill, baseline: Bill) -> BreakEven | str:
    """Set a bill against the baseline's, scaled to the same GPUs or nodes, or say why that cannot be done."""
    ours, theirs = bill.sizing, baseline.sizing
    if bill.cost is None or baseline.cost is None:
        return "No break-even: a cost is unknown."
    if bool(ours.node) != bool(theirs.node):
        return "No break-even: only one of the two designs names its node type."
    part, noun = (GPU, "GPU") if ours.node else (NODE, "node")
    size, base_size = ours.gpu_count or ours.node_count, theirs.gpu_count or theirs.node_count
    price = bill.prices.each(part)
    if price is None or price * base_size <= baseline.cost:
        return f"No break-even: give {part.id}, the whole cluster's price per {noun}, a price above that of its fabric."
    saving = baseline.cost * size / base_size - bill.cost
    return BreakEven(saving, price * size, bill.prices.currency, size, noun, price, size != base_size)
