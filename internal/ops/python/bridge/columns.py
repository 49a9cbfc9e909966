"""Turns what a batch or table function gives into columns of the declared types."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import pyarrow as pa

from . import values
from .arrays import build
from .failure import Misfit, check_names, shown

ARROW = (pa.Array, pa.ChunkedArray)
# The column that from_pandas adds once rows have been left out of a frame.
PANDAS_INDEX = "__index_level_0__"
# Within one of these, a safe cast keeps the value or fails.
FAMILIES = (
    ("int", "uint"),
    ("double", "float"),
    ("string", "large_string"),
    ("binary", "large_binary", "fixed_size_binary"),
    ("decimal",),
)


def library_of(value: object) -> str:
    return next((top for kind in type(value).__mro__ if (top := kind.__module__.partition(".")[0]) in ("pandas", "polars", "numpy")), "")


def is_column(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, (str, bytes, bytearray, Mapping, set, pa.Scalar))


def checked(name: str, column: Any) -> Any:
    if not is_column(column):
        raise Misfit(f'for column "{name}" the function gave {shown(column)}, and not a list or an array')
    return column


def check_lengths(names: Sequence[str], arrays: Sequence[Any]) -> None:
    for name, array in zip(names, arrays):
        if len(array) != len(arrays[0]):
            raise Misfit(f'the function gave {len(array)} values for column "{name}" and {len(arrays[0])} for "{names[0]}"')


def castable(given: pa.DataType, kind: pa.DataType) -> bool:
    if pa.types.is_null(given) or (pa.types.is_integer(given) and kind == pa.float64()):
        return True
    if pa.types.is_timestamp(given) and pa.types.is_timestamp(kind):
        return (given.tz is None) == (kind.tz is None)
    if (pa.types.is_list(given) or pa.types.is_large_list(given)) and pa.types.is_list(kind):
        return castable(given.value_type, kind.value_type)
    return bool(given == kind) or any(str(given).startswith(family) and str(kind).startswith(family) for family in FAMILIES)


def unwrap(column: Any) -> Any:
    """Returns a library's column as an Arrow array or, if it holds Python objects, as a list."""
    library = library_of(column)
    if library == "polars":
        return column.to_arrow()
    if library and str(column.dtype) != "object" and column.ndim == 1:
        return pa.array(column)
    if library == "pandas":
        return [None if isinstance(value, float) and value != value else value for value in column]
    return column


def listed(column: Any, field: pa.Field) -> list[Any]:
    if not isinstance(column, ARROW):
        return list(column)
    try:
        return list(column.to_pylist())
    except (ValueError, OverflowError) as error:
        raise values.misfit(field, f"Arrow's {column.type}", error) from None


def holds_intervals(kind: pa.DataType) -> bool:
    """Arrow's intervals may have nanoseconds, so each value must be checked."""
    return bool(pa.types.is_interval(kind)) or any(holds_intervals(kind.field(i).type) for i in range(kind.num_fields))


def conform(column: Any, field: pa.Field) -> Any:
    """Returns a column as an Arrow array of a field's type."""
    if isinstance(column := unwrap(checked(field.name, column)), ARROW) and not holds_intervals(field.type):
        if column.type == field.type:
            return column
        try:
            if castable(column.type, field.type):
                return column.cast(field.type)
        except pa.ArrowException:
            pass  # going value by value finds the one to name
    return build(list(map(values.checker(field), listed(column, field))), field.type)


def named_columns(result: Any, declared: pa.Schema) -> list[tuple[Any, Any]]:
    if isinstance(result, Mapping):
        return list(result.items())
    if isinstance(result, (pa.RecordBatch, pa.Table)):
        return list(zip(result.schema.names, result.columns))
    if library_of(result) == "pandas" and result.ndim == 2:
        indexed = [name for name in result.index.names if name in declared.names and name not in result.columns]
        return list(result.items()) + [(name, result.index.get_level_values(name)) for name in indexed]
    if library_of(result) == "polars" and hasattr(result, "get_columns"):
        return [(column.name, column) for column in result.get_columns()]
    raise Misfit(f"the function gave {shown(result)}, and not a record batch, a table, a data frame or a dict of columns")


def index_of(column: Any) -> Any:
    return getattr(column, "index", None) if library_of(column) == "pandas" else None


def check_aligned(pairs: list[tuple[Any, Any]]) -> None:
    """pandas would match rows by their labels, where a table goes by their places."""
    labelled = [(name, index) for name, column in pairs if (index := index_of(column)) is not None]
    for (first, one), (second, other) in zip(labelled, labelled[1:]):
        if not one.equals(other) and set(one) == set(other):
            raise Misfit(f'the columns "{first}" and "{second}" have their rows in different orders; put them in one data frame')


def check_index(name: str, column: Any, joined: pa.Table, declared: pa.Schema) -> None:
    """A pandas column remembers the places that its rows had in the input, or the values of the input's that label them."""
    if (index := index_of(column)) is None:
        return
    for label in index.names:
        if label in joined.schema.names and label not in declared.names:
            original, labels = joined.column(label).slice(0, len(index)), index.get_level_values(label)
            # Other values, such as dates that were parsed from the column, say nothing about the order.
            if original.type.num_fields == 0 and set(labels.dropna()) <= set(original.to_pylist()):
                check_kept(joined.schema.field(label), original, labels)
    if index.name is None and index.dtype.kind == "i" and not index.is_monotonic_increasing:
        raise Misfit(f'the rows of column "{name}" are not in the order of the input, so `adds` cannot join them; call sort_index(), or use `returns`')


def changed(name: str, original: object, returned: object) -> Misfit:
    return Misfit(
        f'the input\'s column "{name}" came back with {shown(returned)} in place of {shown(original)}; '
        "with `adds`, keep the rows in order and name there each column that changes, or else use `returns`"
    )


def check_kept(field: pa.Field, original: Any, column: Any) -> None:
    if isinstance(column := unwrap(column), ARROW) and pa.chunked_array([column] if isinstance(column, pa.Array) else column.chunks, column.type).equals(original):
        return
    for before, after in zip(listed(original, field), listed(column, field)):
        if not values.alike(before, after):
            raise changed(field.name, before, after)


def to_table(result: Any, declared: pa.Schema, joined: pa.Table | None) -> pa.Table:
    """Returns the declared columns of a result. With `adds`, joined is the input from the result's first row on."""
    pairs = named_columns(result, declared)
    if not pairs and len(result) == 0:
        return declared.empty_table()  # a frame that was made from no rows has no columns either
    if joined is None:
        pairs = [(name, column) for name, column in pairs if name in declared.names or name != PANDAS_INDEX]
    check_names([name for name, _ in pairs], declared.names, () if joined is None else joined.schema.names)
    given = dict(pairs)
    arrays = [conform(given[field.name], field) for field in declared]
    check_lengths(declared.names, arrays)
    check_aligned(pairs)
    if joined is not None and len(arrays[0]) <= joined.num_rows:
        for name, column in pairs:
            if name in declared.names:
                check_index(name, column, joined, declared)
            else:
                check_kept(joined.schema.field(name), joined.column(name).slice(0, len(arrays[0])), column)
    return pa.Table.from_arrays(arrays, schema=declared)
