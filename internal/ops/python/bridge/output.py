"""Sends the function's rows to the node. Those of a table function are joined to the input's columns if the operator has `adds`."""

from __future__ import annotations

import time
from collections.abc import Mapping
from typing import Any

import pyarrow as pa

from . import columns, values
from .arrays import build
from .failure import Misfit, check_names, shown
from .packing import Payload, payloads
from .setup import Setup
from .wire import DONE, RAISED, ROWS, Wire

# How long rows may wait here, and a row function may keep the rows that other workers could take.
PATIENCE = 0.2


def schema_of(stream: bytes) -> pa.Schema:
    return pa.ipc.open_stream(stream).schema


class Output:
    """Holds back the latest batch, which goes with the end of its call."""

    def __init__(self, wire: Wire, setup: Setup) -> None:
        self._wire, self._setup = wire, setup
        self.declared, self._schema = schema_of(setup.declared), schema_of(setup.output)
        self._names = set(self.declared.names)
        self._checks = [(field.name, values.checker(field)) for field in self.declared]
        self._held: Payload = []
        self._given: pa.RecordBatch | None = None
        self._input: pa.Table | None = None
        self._rows: list[list[Any]] = []
        self._origins: list[int] = []
        self._size, self._due, self.count = 0, 0.0, 0
        # The call's number, and how many rows of its input have all of their results here.
        self._call = self.consumed = 0

    def begin(self, call: int, given: pa.RecordBatch | pa.Table | None) -> None:
        self._call, self.consumed = call, 0
        self._held, self._rows, self._origins, self._size = [], [], [], 0
        self._given = given if isinstance(given, pa.RecordBatch) else None
        if self._setup.adds:
            self._input = given if self._given is None else pa.Table.from_batches([given])
        self._due, self.count = time.monotonic() + PATIENCE, 0

    def is_row(self, item: Any) -> bool:
        """Tells one row from a dict of columns, by a value that could not be a column of its type."""

        def single(value: Any, kind: pa.DataType) -> bool:
            if pa.types.is_list(kind) and isinstance(value, (list, tuple)):
                return any(element is not None and single(element, kind.value_type) for element in value[:1])
            return not columns.is_column(value)

        return isinstance(item, Mapping) and any(single(item[field.name], field.type) for field in self.declared if field.name in item)

    def may_repeat_input(self, row: Mapping[str, Any]) -> bool:
        return len(row) > len(self.declared)

    def add_row(self, row: Any, origin: int, original: Mapping[str, Any]) -> None:
        """Takes a row that was made from one of the input's. It is copied, since a generator may change it."""
        if not isinstance(row, (dict, Mapping)):
            raise Misfit(f"the function gave {shown(row)} as a row, and not a dict")
        if row.keys() != self._names:
            self._check_others(row, original)
        checked = [check(row[name]) for name, check in self._checks]
        self._rows.append(checked)
        self._origins.append(origin)
        self._size += sum(len(value) for value in checked if isinstance(value, (str, bytes, list)))
        self.count += 1
        if len(self._rows) >= self._setup.batch_rows or self._size >= self._setup.batch_bytes:
            self._flush()

    def _check_others(self, row: Mapping[str, Any], original: Mapping[str, Any]) -> None:
        others = row.keys() - self._names
        if not self._setup.adds or len(row) - len(others) < len(self._names) or not others <= original.keys():
            check_names(row, self.declared.names, original if self._setup.adds else ())
        for name in others:
            if not values.alike(original[name], row[name]):
                raise columns.changed(name, original[name], row[name])

    def add_columns(self, result: Any) -> None:
        """Takes some rows in any form of table. With `adds`, they continue the input's rows one for one."""
        if self._input is None and not self._rows and isinstance(result, (pa.RecordBatch, pa.Table)) and result.schema.equals(self._schema):
            self._post(result)
            return
        self._flush()
        rest = None if self._input is None else self._input.slice(self.count)
        table = columns.to_table(result, self.declared, rest)
        self.count += table.num_rows
        if rest is None:
            self._post(table)
        elif table.num_rows <= rest.num_rows:
            self._post(self._join(rest.slice(0, table.num_rows), table))

    def show_progress(self) -> None:
        """Sends what has waited long."""
        if time.monotonic() > self._due:
            self._flush()
            self._release()
            self._due = time.monotonic() + PATIENCE

    def salvage(self) -> None:
        """Sends the rows that came before an exception. They are worth remembering, and may be all that a limit below needs."""
        self._flush()
        self._release()

    def fail(self, summary: str, description: str) -> None:
        self._wire.send(RAISED, self.consumed, f"{summary}\0{description}".encode(errors="backslashreplace"), call=self._call)

    def end(self) -> None:
        self._flush()
        self._wire.send(DONE, self.consumed, *self._held, call=self._call)
        self._held = []

    def _join(self, kept: pa.Table, added: pa.Table) -> pa.Table:
        return pa.Table.from_arrays([(added if name in self._names else kept).column(name) for name in self._schema.names], schema=self._schema)

    def _flush(self) -> None:
        if not self._rows:
            return
        table = pa.Table.from_arrays([build(column, field.type) for column, field in zip(zip(*self._rows), self.declared)], schema=self.declared)
        if self._setup.pooled and self._setup.mode == "row":
            table = pa.Table.from_arrays([*table.columns, build(self._origins, pa.int64())], schema=self._schema)
        elif self._input is not None and self._origins[-1] >= self._input.num_rows:
            table = self._schema.empty_table()  # too many rows, which the caller reports
        elif self._input is not None:
            first = self._origins[0]
            in_step = self._origins == list(range(first, first + table.num_rows))
            table = self._join(self._input.slice(first, table.num_rows) if in_step else self._input.take(build(self._origins, pa.int64())), table)
        self._rows, self._origins, self._size = [], [], 0
        self._post(table)

    def _release(self) -> None:
        if self._held:
            self._wire.send(ROWS, 0, *self._held, call=self._call)
        self._held = []

    def _post(self, rows: pa.RecordBatch | pa.Table) -> None:
        for batch in rows.to_batches() if isinstance(rows, pa.Table) else [rows]:
            for payload in payloads(batch, self._given, self._setup.batch_rows, self._setup.batch_bytes):
                self._release()
                self._held = payload
