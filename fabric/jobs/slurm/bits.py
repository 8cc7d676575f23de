"""Sets of a node's cores or GPUs, as the bits of an integer."""

from collections.abc import Iterable


def mask_of(numbers: Iterable[int]) -> int:
    return sum(1 << number for number in set(numbers))


def members(mask: int) -> tuple[int, ...]:
    return tuple(number for number in range(mask.bit_length()) if mask >> number & 1)


def lowest(mask: int, count: int) -> int:
    """The `count` lowest members, or all of them where there are fewer."""
    if count >= mask.bit_count():
        return mask
    rest = mask
    for _ in range(count):
        rest &= rest - 1
    return mask ^ rest
