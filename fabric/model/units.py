"""How numbers are worded. Bandwidth is always per direction."""

from typing import Literal

Unit = Literal["GB/s", "Gbit/s"]
UNITS: tuple[Unit, ...] = ("GB/s", "Gbit/s")
BITS_PER_BYTE = 8

_PLURALS = {"leaf": "leaves", "switch": "switches"}


def in_unit(gbyte_s: float, unit: Unit) -> float:
    return gbyte_s * BITS_PER_BYTE if unit == "Gbit/s" else gbyte_s


def number(value: float) -> str:
    """Grouped digits with the decimals that matter: 3,600, 12.5, 8.33, 0.0417."""
    if 0 < abs(value) < 1:
        return f"{value:.3g}"
    decimals = 1 if abs(value) >= 1000 else 2
    return f"{value:,.{decimals}f}".rstrip("0").rstrip(".")


def bandwidth(gbyte_s: float, unit: Unit = "GB/s") -> str:
    """A bandwidth with its unit, moving to tera and peta where it would need six digits."""
    value = in_unit(gbyte_s, unit)
    for prefix in "GTP":
        if abs(value) < 100_000 or prefix == "P":
            break
        value /= 1000
    return f"{number(value)} {prefix}{unit[1:]}"


def percent(share: float) -> str:
    """A whole percentage, with decimals only where rounding would claim all or nothing."""
    whole = round(share * 100)
    if whole in (0, 100) and abs(share * 100 - whole) > 1e-7:
        return f"{number(share * 100)}%"
    return f"{whole:,}%"


def ratio(oversubscription: float) -> str:
    return f"{number(oversubscription)}:1"


def plural(noun: str) -> str:
    head, _, last = noun.rpartition(" ")
    return f"{head} {_PLURALS.get(last, last + 's')}".strip()


def count(amount: int, noun: str) -> str:
    """`1 leaf`, `1,024 leaves`."""
    return f"{amount:,} {noun if amount == 1 else plural(noun)}"


def listed(items: list[str]) -> str:
    """`a`, `a and b`, `a, b and c`."""
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))
