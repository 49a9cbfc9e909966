"""Python's values, spelled as the program reads parameters."""

from __future__ import annotations

import datetime
import decimal
import math
import numbers
import os
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Union

if TYPE_CHECKING:
    from typing_extensions import TypeGuard

Scalar = Union[str, bool, int, float, decimal.Decimal, datetime.date, os.PathLike[str]]
Param = Union[Scalar, Sequence[Scalar]]
"""The value of a parameter. The workflow reads it as the type of the parameter's default."""


def spell_params(params: Mapping[str, Param]) -> dict[str, str | list[str]]:
    """Returns each value as a text or a list of texts. It raises TypeError for one that has no spelling."""
    return {name: [_spell(name, item) for item in value] if _is_list(value) else _spell(name, value) for name, value in params.items()}


def text_params(params: Mapping[str, Param]) -> list[str]:
    """Names those that are or hold text, which their spelling alone does not show: "12" is spelled as 12 is."""
    return [name for name, value in params.items() if any(isinstance(item, (str, os.PathLike)) for item in (value if _is_list(value) else [value]))]


def _is_list(value: object) -> TypeGuard[Sequence[object]]:
    return isinstance(value, Sequence) and not isinstance(value, (str, bytes, bytearray))


def _spell(name: str, value: object) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, numbers.Integral):
        return str(int(value))
    if isinstance(value, (numbers.Real, decimal.Decimal)) and not math.isfinite(value):
        raise ValueError(f"parameter {name} cannot be or hold {value}")
    if isinstance(value, numbers.Real):
        return repr(float(value))
    if isinstance(value, decimal.Decimal):
        return format(value, "f")  # an exponent would make it a double
    if isinstance(value, datetime.datetime):
        return value.isoformat("T" if value.utcoffset() is not None else " ")
    if isinstance(value, datetime.date):
        return value.isoformat()
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    if value is None:
        raise TypeError(f"parameter {name} cannot be or hold None; leave it out to use its default")
    raise TypeError(
        f"parameter {name} cannot be or hold a value of type {type(value).__name__}; "
        "give a text, number, bool, date, datetime or path, or a list of those"
    )
