"""Spells rows with their own names and types, for `adds: auto` and `returns: auto`. untyped/item.go describes the bytes."""

from __future__ import annotations

import datetime
import decimal
import functools
import struct
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import pyarrow as pa

from . import columns, values
from .arrays import build
from .failure import Misfit, check_names, shown
from .output import Output
from .values import MICROSECOND, Unfit

COLUMN = "#given"
NULL, NULL_LIKE, KEPT = b"n", b"z", b"k"
with_int, with_float, with_count = (struct.Struct(form).pack for form in ("<cq", "<cd", "<cI"))
EPOCH = datetime.datetime(1970, 1, 1)


def sized(tag: bytes, data: bytes) -> bytes:
    return with_count(tag, len(data)) + data


def spell_instant(value: datetime.datetime) -> bytes:
    zoned = value == value and value.utcoffset() is not None
    since = values.timestamp(value, zoned) - (EPOCH.replace(tzinfo=datetime.timezone.utc) if zoned else EPOCH)
    return with_int(b"Z" if zoned else b"T", since // MICROSECOND)


def spell_time(value: datetime.time) -> bytes:
    return with_int(b"h", (datetime.datetime.combine(EPOCH, values.time(value)) - EPOCH) // MICROSECOND)


def spell_interval(value: Any) -> bytes:
    months, days, nanos = values.interval(value)
    return struct.pack("<cqqq", b"p", months, days, nanos // 1000)


def spell_decimal(value: decimal.Decimal) -> bytes:
    if not value.is_finite():
        raise Unfit
    return sized(b"c", format(value, "f").encode())


def spell_list(items: Any) -> bytes:
    return with_count(b"l", len(items)) + b"".join(map(spell, items))


@functools.lru_cache(1024)
def dict_head(names: tuple[Any, ...]) -> bytes:
    for name in names:
        if not isinstance(name, str) or "\0" in name:
            raise Misfit(f"the function gave {shown(name)} as the name of a column or a field, and not plain text")
    return sized(b"m", "".join(name + "\0" for name in names).encode(errors="backslashreplace"))


# A class comes before those that it is a kind of.
SPELLERS: dict[type, Callable[[Any], bytes]] = {
    type(None): lambda _: NULL,
    bool: lambda value: b"t" if value else b"f",
    int: lambda value: with_int(b"i", values.integer(value)),
    float: lambda value: with_float(b"d", value),
    str: lambda value: sized(b"s", values.text(value).encode()),
    **dict.fromkeys((bytes, bytearray, memoryview), lambda value: sized(b"b", bytes(value))),
    datetime.datetime: spell_instant,
    datetime.date: lambda value: with_int(b"D", value.toordinal() - EPOCH.toordinal()),
    datetime.time: spell_time,
    **dict.fromkeys((datetime.timedelta, pa.MonthDayNano), spell_interval),
    decimal.Decimal: spell_decimal,
    **dict.fromkeys((list, tuple), spell_list),
    **dict.fromkeys((dict, Mapping), lambda value: dict_head(tuple(value)) + b"".join(map(spell, value.values()))),
}


def spell(value: Any) -> bytes:
    if speller := SPELLERS.get(type(value)):
        return speller(value)
    if (plain := values.native(value)) is not value:
        return spell(plain)
    for kind, speller in SPELLERS.items():
        if isinstance(value, kind):
            return speller(value)
    raise Unfit("no type of column holds it")


def spell_cell(name: str, value: Any) -> bytes:
    try:
        return spell(value)
    except Unfit as reason:
        raise Misfit(f'for column "{name}" the function gave {shown(value)}: {str(reason) or "no type of column holds it"}') from None


# A value for each family of Arrow's types, by the start of their names.
EXAMPLES = {
    "bool": False, "int": 0, "uint": 0, "double": 0.0, "float": 0.0, "halffloat": 0.0, "string": "", "large_string": "",
    "binary": b"", "large_binary": b"", "fixed_size_binary": b"", "date": EPOCH.date(), "time": EPOCH.time(),
    "duration": datetime.timedelta(), "month_day_nano": datetime.timedelta(),
}  # fmt: skip


def example(kind: pa.DataType) -> Any:
    """Returns a value of a type, so that a column of nulls or of no rows keeps that."""
    if pa.types.is_timestamp(kind):
        return EPOCH.replace(tzinfo=kind.tz and datetime.timezone.utc)
    if pa.types.is_decimal(kind):
        return decimal.Decimal(0).scaleb(-kind.scale)
    if pa.types.is_struct(kind):
        return {field.name: example(field.type) for field in kind}
    if pa.types.is_dictionary(kind):
        return example(kind.value_type)
    if hasattr(kind, "value_type"):
        return [example(kind.value_type)]
    return next((value for family, value in EXAMPLES.items() if str(kind).startswith(family)), None)


def spell_column(name: str, column: Any) -> tuple[list[bytes], bytes]:
    """Returns a column's cells, and a value of its type."""
    column = columns.unwrap(columns.checked(name, column))
    typical = spell(example(column.type)) if isinstance(column, columns.ARROW) else NULL
    null = NULL_LIKE + typical
    try:
        cells = column.to_pylist() if isinstance(column, columns.ARROW) else column
    except (ValueError, OverflowError) as error:
        raise Misfit(f'for column "{name}" the function gave Arrow\'s {column.type}: {error}') from None
    return [null if value is None else spell_cell(name, value) for value in cells], typical


def named_columns(result: Any, adds: bool) -> list[tuple[Any, Any]]:
    """Unless the rows are joined to the input's, the named levels of a pandas index are columns too, as after groupby."""
    pairs = [pair for pair in columns.named_columns(result, pa.schema([])) if pair[0] != columns.PANDAS_INDEX]
    if adds or columns.library_of(result) != "pandas":
        return pairs
    return [(name, result.index.get_level_values(name)) for name in result.index.names if name is not None and name not in result.columns] + pairs


def is_kept(name: str, column: Any, joined: pa.Table) -> bool:
    if name not in joined.schema.names:
        return False
    try:
        columns.check_kept(joined.schema.field(name), joined.column(name), column)
    except Misfit:
        return False
    return True


class UntypedOutput(Output):
    """Takes any columns, and sends each row as one value."""

    def add_row(self, row: Any, origin: int, original: Mapping[str, Any]) -> None:
        if isinstance(row, (dict, Mapping)):
            cells = [dict_head(tuple(row))]
            for name, value in row.items():
                if self._setup.adds and name in original and type(value) is type(original[name]) and values.alike(original[name], value):
                    cells.append(KEPT)
                cells.append(spell_cell(name, value))
            row = {COLUMN: b"".join(cells)}
        super().add_row(row, origin, {})

    def add_columns(self, result: Any) -> None:
        pairs = named_columns(result, self._setup.adds)
        names = tuple(name for name, _ in pairs)
        head = dict_head(names)
        check_names(names, (), names)
        spelled = [spell_column(name, column) for name, column in pairs]
        all_cells = [cells for cells, _ in spelled]
        columns.check_lengths(names, all_cells)
        columns.check_aligned(pairs)
        if self._input is not None and pairs and len(all_cells[0]) <= self._input.num_rows - self.count:
            self._mark_kept(pairs, all_cells, self._input.slice(self.count, len(all_cells[0])))
        rows: Iterable[bytes] = (b"".join((head, *cells)) for cells in zip(*all_cells))
        if pairs and not all_cells[0] and not self._setup.adds:
            rows = [b"".join((NULL_LIKE, head, *(typical for _, typical in spelled)))]
        super().add_columns({COLUMN: build(list(rows), pa.binary())})

    @staticmethod
    def _mark_kept(pairs: list[tuple[Any, Any]], all_cells: list[list[bytes]], joined: pa.Table) -> None:
        for (name, column), cells in zip(pairs, all_cells):
            columns.check_index(name, column, joined, pa.schema([]))
            if is_kept(name, column, joined):
                cells[:] = [KEPT + cell for cell in cells]

    def is_row(self, item: Any) -> bool:
        return isinstance(item, Mapping) and not all(map(columns.is_column, item.values()))

    def may_repeat_input(self, row: Mapping[str, Any]) -> bool:
        return self._input is not None and not row.keys().isdisjoint(self._input.schema.names)
