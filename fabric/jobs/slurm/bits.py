"""Sets of a node's cores or GPUs are the bits of an integer."""


def lowest(mask: int, count: int) -> int:
    """The `count` lowest members, or all of them where there are fewer."""
    if count >= mask.bit_count():
        return mask
    rest = mask
    for _ in range(count):
        rest &= rest - 1
    return mask ^ rest
