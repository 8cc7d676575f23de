"""How numbers are worded. Bandwidth is always per direction."""

from typing import Literal

RateUnit = Literal["GB/s", "Gbit/s"]
RATE_UNITS: tuple[RateUnit, ...] = ("GB/s", "Gbit/s")
BITS_PER_BYTE = 8

CURRENCY_SIGNS = {"USD": "$", "EUR": "€", "GBP": "£"}

_PLURALS = {"leaf": "leaves", "switch": "switches"}


def in_unit(gbyte_s: float, unit: RateUnit) -> float:
    return gbyte_s * BITS_PER_BYTE if unit == "Gbit/s" else gbyte_s


def number(value: float) -> str:
    """Grouped digits with the decimals that matter: 3,600, 12.5, 8.33, 0.0417."""
    if 0 < abs(value) < 1:
        return f"{value:.3g}"
    decimals = 1 if abs(value) >= 1000 else 2
    return f"{value:,.{decimals}f}".rstrip("0").rstrip(".")


def bandwidth(gbyte_s: float, unit: RateUnit = "GB/s", beside_gbyte_s: float = 0) -> str:
    """A bandwidth with its unit, moving to tera and peta where it, or the one beside it, would need six digits."""
    value, largest = in_unit(gbyte_s, unit), in_unit(max(abs(gbyte_s), beside_gbyte_s), unit)
    for prefix in "GTP":
        if largest < 100_000 or prefix == "P":
            break
        value, largest = value / 1000, largest / 1000
    return f"{number(value)} {prefix}{unit[1:]}"


def three_digits(estimate: float) -> float:
    """Round to three digits, which is plenty for a model of collectives that is good to about 15%."""
    return float(f"{estimate:.3g}")


def money(amount: float | None, currency: str, *, exact: bool = False) -> str:
    """`$1.54M` or `CHF 840k`; below 10,000, or if exact, `$3,516` and `$0.10`."""
    if amount is None:
        return "unknown"
    size, text = abs(amount), f"{abs(amount):,.{0 if abs(amount) >= 100 or amount == round(amount) else 2}f}"
    if size >= 10_000 and not exact:
        size = float(f"{size:.3g}")
        scale, letter = next(step for step in ((1e12, "T"), (1e9, "B"), (1e6, "M"), (1e3, "k")) if size >= step[0])
        text = number(size / scale) + letter
    return f"{'−' * (amount < 0)}{CURRENCY_SIGNS.get(currency, currency + ' ')}{text}"


def power(kw: float | None) -> str:
    """Word a power to three digits, in a unit from W to GW."""
    if kw is None:
        return "unknown"
    watts = float(f"{kw * 1000:.3g}")
    scale, unit = next((step for step in ((1e9, "GW"), (1e6, "MW"), (1e3, "kW")) if watts >= step[0]), (1, "W"))
    return f"{number(watts / scale)} {unit}"


def percent(share: float) -> str:
    """A whole percentage, with decimals only where rounding would claim all or nothing."""
    whole = round(share * 100)
    if whole in (0, 100) and abs(share * 100 - whole) > 1e-7:
        return f"{number(share * 100)}%"
    return f"{whole:,}%"


def two_digit_percent(share: float) -> str:
    """`1.3%`, for a break-even, where a whole percentage would be too coarse."""
    return f"{number(float(f'{share * 100:.2g}'))}%"


def change_percent(value: float, base: float) -> str:
    """Word a change against a base, such as `+25%`. One of over 100% has no decimals."""
    change = abs(value / base - 1)
    return ("+" if value > base else "−") + percent(round(change, 2) if change > 1 else change)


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
