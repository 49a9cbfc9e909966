"""Receives the operator's `inputs`, which come between the setup and the first call."""

from __future__ import annotations

import pyarrow as pa

from .output import schema_of
from .setup import Setup
from .wire import Wire


def receive(wire: Wire, setup: Setup) -> dict[str, pa.Table]:
    batches: list[list[pa.RecordBatch]] = [[] for _ in setup.tables]
    while setup.tables:
        _, stream, number = wire.receive()
        if not stream:
            break
        batches[number].extend(pa.ipc.open_stream(pa.py_buffer(stream)))
    return {name: pa.Table.from_batches(own, schema_of(empty)) for (name, empty), own in zip(setup.tables.items(), batches)}
