"""Checks single Python values against a column's type. Nothing is cut off, wrapped or turned into text."""

from __future__ import annotations

import datetime
import decimal
from collections.abc import Callable, Mapping
from typing import Any

import pyarrow as pa

from .failure import Misfit, check_names, shown

Check = Callable[[Any], Any]
# Every whole number below this is a double, and no other whole number rounds to it.
EXACT = 2**53
MICROSECOND, MICROS_PER_DAY = datetime.timedelta(microseconds=1), 86_400_000_000
# For each unit of a DateOffset, which of an interval's months, days and nanoseconds it counts, and how many of those it has.
OFFSET_UNITS = {
    "years": (0, 12), "months": (0, 1), "weeks": (1, 7), "days": (1, 1), "hours": (2, 3600 * 10**9), "minutes": (2, 60 * 10**9),
    "seconds": (2, 10**9), "milliseconds": (2, 10**6), "microseconds": (2, 1000), "nanoseconds": (2, 1),
}  # fmt: skip


class Unfit(Exception):
    """A value is not of its type. The message, if there is one, says why."""


def boolean(value: Any) -> bool:
    if isinstance(value, bool):
        return value
    raise Unfit


def integer(value: Any) -> int:
    if isinstance(value, int) and not isinstance(value, bool):
        if -(2**63) <= value < 2**63:
            return int(value)
        raise Unfit("it does not fit in 64 bits")
    if isinstance(value, float) and value.is_integer() and abs(value) >= EXACT:
        raise Unfit("a float of this size may have lost digits")
    if isinstance(value, float) and value.is_integer():
        return int(value)  # pandas turns a column of ints with a null into floats
    if isinstance(value, decimal.Decimal) and value.is_finite() and value == int(value):
        return integer(int(value))
    raise Unfit


def double(value: Any) -> float:
    if isinstance(value, (float, decimal.Decimal)):
        return float(value)
    if isinstance(value, int) and not isinstance(value, bool):
        if value.bit_length() < 1024 and float(value) == value:
            return float(value)
        raise Unfit("a double cannot hold it exactly")
    raise Unfit


def text(value: Any) -> str:
    if not isinstance(value, str):
        raise Unfit
    try:
        return value if value.isascii() else value.encode().decode()
    except UnicodeEncodeError:
        raise Unfit("it has a lone surrogate, which UTF-8 cannot hold") from None


def binary(value: Any) -> bytes:
    if isinstance(value, (bytes, bytearray, memoryview)):
        return bytes(value)
    raise Unfit


def date(value: Any) -> datetime.date:
    if isinstance(value, datetime.datetime):
        if timestamp(value, False).time() != datetime.time():
            raise Unfit("it has a time of day")
        return value.date()
    if isinstance(value, datetime.date):
        return value
    raise Unfit


def timestamp(value: Any, zoned: bool) -> datetime.datetime:
    if not isinstance(value, datetime.datetime) or value != value:
        raise Unfit
    if (value.utcoffset() is not None) != zoned:
        raise Unfit("it has no time zone" if zoned else "it has a time zone")
    if getattr(value, "nanosecond", 0):
        raise Unfit("it has nanoseconds")
    return value


def time(value: Any) -> datetime.time:
    if not isinstance(value, datetime.time):
        raise Unfit
    if value.tzinfo is not None:
        raise Unfit("it has a time zone")
    return value


def interval(value: Any) -> Any:
    """A timedelta becomes days and less than a day more, with one sign, as the difference of two timestamps does."""
    if isinstance(value, datetime.timedelta):
        if getattr(value, "nanoseconds", 0):
            raise Unfit("it has nanoseconds")
        micros = value // MICROSECOND
        days, rest = divmod(abs(micros), MICROS_PER_DAY)
        sign = -1 if micros < 0 else 1
        return pa.MonthDayNano([0, sign * days, sign * rest * 1000])
    if not isinstance(value, pa.MonthDayNano):
        raise Unfit
    if value.nanoseconds % 1000:
        raise Unfit("it has nanoseconds")
    if max(abs(value.months + 0.5), abs(value.days + 0.5)) > 2**31 or abs(value.nanoseconds) >= 2**63:
        raise Unfit("it is too long")
    return value


def decimals(kind: pa.DataType) -> Check:
    exact = decimal.Context(prec=kind.precision, traps=[decimal.Inexact, decimal.InvalidOperation])
    unit = decimal.Decimal(1).scaleb(-kind.scale)

    def check(value: Any) -> decimal.Decimal:
        if isinstance(value, bool) or not isinstance(value, (decimal.Decimal, int, float)):
            raise Unfit
        number = decimal.Decimal(repr(float(value)) if isinstance(value, float) else value)
        if not number.is_finite():
            raise Unfit
        try:
            return number.quantize(unit, context=exact)
        except decimal.DecimalException:
            raise Unfit("it has too many digits") from None

    return check


def lists(element: Check) -> Check:
    def check(value: Any) -> list[Any]:
        if isinstance(value, (list, tuple)):
            return [element(item) for item in value]
        raise Unfit

    return check


def structs(fields: dict[str, Check]) -> Check:
    def check(value: Any) -> dict[str, Any]:
        if not isinstance(value, Mapping):
            raise Unfit
        if value.keys() != fields.keys():
            try:
                check_names(value, fields, (), "field")
            except Misfit as misfit:
                raise Unfit(str(misfit)) from None
        return {name: field(value[name]) for name, field in fields.items()}

    return check


PLAIN: dict[pa.DataType, tuple[str, Check]] = {
    pa.bool_(): ("boolean", boolean),
    pa.int64(): ("int", integer),
    pa.float64(): ("double", double),
    pa.string(): ("text", text),
    pa.binary(): ("bytes", binary),
    pa.date32(): ("date", date),
    pa.timestamp("us"): ("timestamp", lambda value: timestamp(value, False)),
    pa.timestamp("us", "UTC"): ("timestamptz", lambda value: timestamp(value, True)),
    pa.time64("us"): ("time", time),
    pa.month_day_nano_interval(): ("interval", interval),
}


def describe(kind: pa.DataType) -> tuple[str, Check]:
    """Returns a type's name in a workflow, and the check of a value that is not null."""
    if pa.types.is_decimal(kind):
        return f"decimal({kind.precision},{kind.scale})", decimals(kind)
    if pa.types.is_list(kind):
        return f"list<{describe(kind.value_type)[0]}>", lists(lenient(kind.value_type))
    if pa.types.is_struct(kind):
        return "a struct", structs({field.name: lenient(field.type) for field in kind})
    return PLAIN[kind]


def offset_parts(offset: Any) -> Any:
    """Returns the interval that a DateOffset stands for. pyarrow makes those of intervals when it makes a pandas frame."""
    if offset.normalize or not offset.kwds or not offset.kwds.keys() <= OFFSET_UNITS.keys():
        raise Unfit("it is no plain length of time")
    parts = [0, 0, 0]
    for unit, count in offset.kwds.items():
        if count != int(count):
            raise Unfit("it has a fraction of a unit")
        part, size = OFFSET_UNITS[unit]
        parts[part] += offset.n * int(count) * size
    return pa.MonthDayNano(parts)


def native(value: Any) -> Any:
    """Returns the plain Python value for one of pyarrow, NumPy or pandas."""
    name = type(value).__name__
    if name in ("NAType", "NaTType"):
        return None
    if name == "timedelta64" and value.dtype.str.endswith(("[Y]", "[M]")):
        raise Unfit("its unit has no fixed length")
    if name in ("datetime64", "timedelta64"):
        if value == value and value.astype(f"{name}[us]") != value:
            raise Unfit("it has nanoseconds")
        return value.astype(f"{name}[us]").item()
    if name == "DateOffset":
        return offset_parts(value)
    for method in "as_py", "to_pylist", "tolist":
        if hasattr(value, method):
            return list(value) if getattr(value, "ndim", 0) == 1 else getattr(value, method)()
    return value


def lenient(kind: pa.DataType) -> Check:
    """Returns a type's check that also takes nulls and libraries' values."""
    strict = describe(kind)[1]

    def check(value: Any) -> Any:
        try:
            return None if value is None else strict(value)
        except Unfit:
            if (plain := native(value)) is value:
                raise
            return None if plain is None else strict(plain)

    return check


def misfit(field: pa.Field, value: str, reason: object) -> Misfit:
    message = f'column "{field.name}" is declared as {describe(field.type)[0]}, but the function gave {value}'
    return Misfit(f"{message}: {reason}" if str(reason) else message)


def checker(field: pa.Field) -> Check:
    """Returns the function that gives a copy of a value as a column will hold it, or raises Misfit."""
    inner = lenient(field.type)

    def check(value: Any) -> Any:
        try:
            return inner(value)
        except Unfit as reason:
            raise misfit(field, shown(value), reason) from None

    return check


def alike(original: Any, returned: Any) -> bool:
    """Whether an input's value came back unchanged, but for what a data frame does to nulls and ints."""
    if original is returned:
        return True
    returned = native(returned)
    if isinstance(original, list):
        return isinstance(returned, list) and len(original) == len(returned) and all(map(alike, original, returned))
    if isinstance(original, dict):
        return isinstance(returned, dict) and all(alike(value, returned.get(name)) for name, value in original.items())
    if original is None or original != original:
        return returned is None or (isinstance(returned, float) and returned != returned)
    return bool(original == returned or (type(original) is int and isinstance(returned, float) and float(original) == returned))
