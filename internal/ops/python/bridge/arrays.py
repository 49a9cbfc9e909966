"""Makes Arrow arrays of checked values. pa.array imports pandas if that is installed, which takes longer than many a step."""

from __future__ import annotations

from array import array
from collections.abc import Callable, Sequence
from itertools import accumulate
from typing import Any

import pyarrow as pa

NUMBERS = {pa.int64(): "q", pa.float64(): "d"}
SPELLED: dict[pa.DataType, Callable[[Any], bytes]] = {pa.string(): str.encode, pa.binary(): bytes}


def bits(flags: list[Any]) -> bytes:
    return int("0" + "".join(["1" if flag else "0" for flag in reversed(flags)]), 2).to_bytes((len(flags) + 7) // 8, "little")


def build(values: Sequence[Any], kind: pa.DataType) -> Any:
    parts: list[Any]
    if kind in NUMBERS:
        parts = [array(NUMBERS[kind], [0 if value is None else value for value in values])]
    elif kind == pa.bool_():
        parts = [bits(list(values))]
    elif kind in SPELLED and sum(map(len, filter(None, values))) < 2**29:  # its offsets have 32 bits
        spell = SPELLED[kind]
        texts = [b"" if value is None else spell(value) for value in values]
        parts = [array("i", accumulate(map(len, texts), initial=0)), b"".join(texts)]
    else:
        return pa.array(values, kind)
    present = pa.py_buffer(bits([value is not None for value in values])) if None in values else None
    return pa.Array.from_buffers(kind, len(values), [present, *map(pa.py_buffer, parts)])
