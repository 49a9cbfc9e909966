"""Python's values, spelled as the program reads parameters."""

from __future__ import annotations

import datetime
import decimal
import numbers
import os
from collections.abc import Mapping, Sequence
from typing import Union

Scalar = Union[str, bool, int, float, decimal.Decimal, datetime.date, os.PathLike[str]]
Param = Union[Scalar, Sequence[Scalar]]
"""The value of a parameter. The workflow reads it as the type of the parameter's default."""


def spell_params(params: Mapping[str, Param]) -> dict[str, str | list[str]]:
    """Returns each value as a text or a list of texts. It raises TypeError for one that has no spelling."""
    spelled: dict[str, str | list[str]] = {}
    for name, value in params.items():
        if isinstance(value, Sequence) and not isinstance(value, (str, bytes, bytearray)):
            spelled[name] = [_spell(name, item) for item in value]
        else:
            spelled[name] = _spell(name, value)
    return spelled


def _spell(name: str, value: object) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, numbers.Integral):
        return str(int(value))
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
