"""The one reader of a number with its unit or currency sign, for boxes, table cells, flags and files."""

import re
import unicodedata
from numbers import Real

from fabric.model.errors import FabricError, quote
from fabric.model.numbers import DecimalMark, parse_number, plain_number, without_noise
from fabric.model.units import CURRENCY_SIGNS, plural

_WATTS = {"w": 1, "watt": 1, "watts": 1, "kw": 1e3, "mw": 1e6}
_METRES = dict.fromkeys(("m", "metre", "metres", "meter", "meters"), 1.0) | {"cm": 0.01, "mm": 0.001, "km": 1000}
_BITS: dict[str, float] = {
    prefix + spelling: factor
    for prefix, factor in (("G", 1), ("g", 1), ("T", 1000), ("t", 1000))
    for spelling in ("", "b", "b/s", "bE", "bit", "bit/s", "bps")
}
_SCALES = {"k": 1e3, "m": 1e6, "mio": 1e6, "b": 1e9, "bn": 1e9, "t": 1e12}
# Each unit's spellings, and what they multiply by. A spelling in lower case matches any case.
_SPELLINGS: dict[str, dict[str, float]] = {
    "W": _WATTS,
    "kW": {spelling: watts / 1e3 for spelling, watts in _WATTS.items()},
    "MW": {spelling: watts / 1e6 for spelling, watts in _WATTS.items()},
    "m": _METRES | {"ft": 0.3048},
    "Gbit/s": _BITS,
    "GB/s": {"GB/s": 1, "GBps": 1, "gbyte/s": 1, "TB/s": 1000},
    "GB": {"kB": 1e-6, "KB": 1e-6, "MB": 1e-3, "GB": 1, "TB": 1e3}
    | {"KiB": 2**10 / 1e9, "MiB": 2**20 / 1e9, "GiB": 2**30 / 1e9},
    "%": {"%": 1, "percent": 1},
    "U": {"u": 1, "ru": 1},
    "year": dict.fromkeys(("y", "yr", "yrs", "year", "years"), 1),
    "token": _SCALES,
}
_UNIT_OF_ENDING = {"gbit_s": "Gbit/s", "gbyte_s": "GB/s", "kw": "kW", "mw": "MW", "m": "m", "watts": "W"}
_UNIT_OF_ENDING |= {"percent": "%", "units": "U", "years": "year", "leaves": "leaf", "radix": "port"}
_UNIT_OF_ENDING |= {"down": "port", "up": "port"}

_CODES = {sign: code for code, sign in CURRENCY_SIGNS.items()} | {"US$": "USD", "euro": "EUR", "euros": "EUR"}
_CURRENCY = rf"US\$|[{''.join(CURRENCY_SIGNS.values())}]|[A-Z]{{3}}|(?i:usd|euros?|eur|gbp|chf)"
_MONEY = re.compile(rf"({_CURRENCY})?\s*(.*?\d(?:\s*(?i:{'|'.join(_SCALES)}))??)(?:[.,]-)?\s*({_CURRENCY})?")
_NUMBER_AND_UNIT = re.compile(r"(.*\d\.?)\s*(\D*)")
# Bytes are another number than bits, so they are refused and not converted.
_BYTES = re.compile(r"[GgTt]B(/s|ps)?")
_MOST_CHARACTERS = 100


def is_auto(raw: object, *other_words: str) -> bool:
    """Whether a value is left to its default: missing, empty, `auto` or one of `other_words`, in any case."""
    return raw is None or str(raw).strip().lower() in ("", "auto", *other_words)


def is_unset(raw: object) -> bool:
    """Whether an optional field is left out: on auto, `none`, or the NaN that pandas gives for an empty cell."""
    return raw != raw or is_auto(raw, "none")


def bare_word(text: str) -> str:
    """Drop case, spaces, hyphens and underscores, so that `Fat tree` and `fat-tree` compare equal."""
    return re.sub(r"[\s_-]", "", text.lower())


def unit_in_name(name: str) -> str:
    """Find the unit that a field's name ends in: kW for `rack_kw`, and node for `nodes`."""
    known = (unit for ending, unit in _UNIT_OF_ENDING.items() if f"_{name}".endswith(f"_{ending}"))
    return next(known, name.rpartition("_")[2].removesuffix("s") if name.endswith("s") else "")


def split_currency(text: str) -> tuple[str, str]:
    """Split `$32,000` or `32 000 EUR` into the amount and the currency as written, which may be empty."""
    found = _MONEY.fullmatch(text.strip()[:_MOST_CHARACTERS])
    if not found or (found[1] and found[3] and currency_code(found[1]) != currency_code(found[3])):
        return text, ""
    return found[2], found[1] or found[3] or ""


def currency_code(written: str, in_use: str = "") -> str:
    """Find the code of a currency as written. Many dollars share `$`, so it is the one in use if there is one."""
    if written == "$" and in_use.endswith("D"):
        return in_use
    return _CODES.get(written) or _CODES.get(written.lower()) or written.upper()


def read_number(
    raw: object,
    label: str,
    least: float = 0,
    most: float = 1e12,
    *,
    unit: str = "",
    currency: str = "",
    whole: bool = False,
    mark: DecimalMark = "typed",
) -> float:
    """Read `40 kW`, `€27,000` or `1.5M` in range, or refuse it in the words of `label`.

    `unit` is a unit such as kW or Gbit/s, or a noun such as node. A sum of money has a `currency` instead.
    """
    kind = "a whole number" if whole else "a number"
    suffix = f" {currency or unit}" * bool(currency or (unit in _SPELLINGS and unit not in ("year", "token")))
    expected = f"Give {label} as {kind} from {plain_number(least):,} to {plain_number(most):,}{suffix}."
    value = raw
    if isinstance(raw, str):
        try:
            value = parse_quantity(raw, (least, most), unit=unit, currency=currency, whole=whole, mark=mark)
        except FabricError as error:
            raise FabricError(f"{error} {expected}") from None
    is_number = isinstance(value, Real) and not isinstance(value, bool)
    if not (is_number and least <= value <= most) or (whole and value % 1):  # type: ignore[operator]
        raise FabricError(f"{label} cannot be {quote(raw)}. {expected}")
    return float(value)  # type: ignore[arg-type]


def parse_quantity(
    text: str,
    within: tuple[float, float],
    *,
    unit: str = "",
    currency: str = "",
    whole: bool = False,
    mark: DecimalMark = "typed",
) -> float:
    """Read a number with its unit as `read_number` does, but leave the range and the way out to the caller."""
    amount = unicodedata.normalize("NFKC", text[:_MOST_CHARACTERS]).strip().strip("\u200b\ufeff")
    spellings = _SPELLINGS.get(unit) or dict.fromkeys((unit.lower(), plural(unit).lower()) if unit else (), 1)
    if currency:
        (amount, written), spellings = split_currency(amount), _SCALES
        if written and (code := currency_code(written, currency)) != currency:
            raise FabricError(f"{quote(text)} is in {code}, and the prices are in {currency}.")
    factor: float = 1
    if (found := _NUMBER_AND_UNIT.fullmatch(amount)) and found[2]:
        amount, factor = found[1], spellings.get(found[2]) or spellings.get(found[2].lower(), 0)
        if not factor or (unit == "Gbit/s" and _BYTES.fullmatch(found[2])):
            raise FabricError(f"{quote(text)} is not a number{f' of {unit}' * (unit in ('Gbit/s', 'GB/s', 'GB'))}.")
    if factor == 1:
        return parse_number(amount, whole=whole, decimal_mark=mark, within=within, is_money=bool(currency))
    # Nobody writes a thousand and more of a larger unit, so the point of 1.250M is a decimal one.
    scaled = parse_number(amount, decimal_mark="." if mark == "typed" and factor > 1 else mark) * factor
    return without_noise(scaled)
