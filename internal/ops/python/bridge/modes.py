"""Serves the node's calls in each mode."""

from __future__ import annotations

import importlib
import threading
import time
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import pyarrow as pa

from .calls import Function, Refused
from .failure import Misfit, about_rows, describe, shown, summary
from .network import Traffic
from .output import PATIENCE, Output, schema_of
from .setup import Setup
from .wire import END, ROWS, Wire

SEVERAL = (list, tuple, Iterator)
# A call that takes so many seconds, in a process that has used the network, may have asked over a connection that was open already.
ROUND_TRIP = 0.005


def by_row(function: Function, batch: pa.RecordBatch, output: Output, adds: bool) -> None:
    """Calls for each row. Once they prove slow, it leaves the rest to be shared out again.

    It also stops after a call that has asked a service. The node can store an outcome only once this function returns, so one that
    may have been paid for must not wait here for a later call, which may take any time.
    """
    traffic = Traffic.count
    names = batch.schema.names
    columns = [column.to_pylist() for column in batch.columns]
    # The function may change a list or a struct in place, so it gets its own.
    nested = [(name, column.to_pylist()) for name, column in zip(names, batch.columns) if adds and column.type.num_fields]
    began = time.monotonic()
    deadline = began + PATIENCE
    for origin, cells in enumerate(zip(*columns)):
        original = dict(zip(names, cells))
        given = original.copy()
        for name, own in nested:
            given[name] = own[origin]
        result = function(given)
        if isinstance(result, (dict, Mapping)):
            output.add_row(result, origin, original)
        elif isinstance(result, SEVERAL):
            for row in result:
                if row is not None:
                    output.add_row(row, origin, original)
                output.show_progress()
        elif result is not None:
            raise Misfit(f"the function gave {shown(result)}, and not a dict, None or several dicts")
        output.consumed = origin + 1
        ended = time.monotonic()
        if ended > deadline or Traffic.count > traffic or traffic and ended - began > ROUND_TRIP:
            return
        began = ended


def at_once(function: Function, given: pa.RecordBatch | pa.Table | None, output: Output, setup: Setup) -> None:
    result = function() if given is None else function(given)
    several = isinstance(result, SEVERAL)
    for item in result if several else [result]:
        if several and isinstance(item, Mapping) and (setup.mode == "row" or isinstance(result, list)) or output.is_row(item):
            original = given.slice(output.count, 1).to_pylist() if setup.adds and given and output.may_repeat_input(item) else []
            output.add_row(item, output.count, original[0] if original else {})
        else:
            output.add_columns(item)
        if several:
            output.show_progress()
    if setup.adds and given is not None and output.count != given.num_rows:
        raise Misfit(f"the function gave {output.count} rows for {given.num_rows}; `adds` needs one for each, and `returns` allows any number")
    output.consumed = 0 if given is None else given.num_rows


def report(error: BaseException, given: pa.RecordBatch, output: Output, setup: Setup) -> None:
    """Tells the node that a call has failed, and on which row."""
    rows = given.slice(output.consumed, 1) if setup.mode == "row" else given
    own = isinstance(error, Exception) and not isinstance(error, (Misfit, Refused))
    output.fail(summary(error).replace("\0", " ") if own else "", "" if isinstance(error, Refused) else f"{describe(error)}\n{about_rows(rows)}")


def answer(function: Function, given: Any, call: int, output: Output, setup: Setup, wire: Wire) -> None:
    output.begin(call, given)
    try:
        if setup.mode == "row" and given is not None:
            by_row(function, given, output, setup.adds)
        else:
            at_once(function, given, output, setup)
        output.end()
    except BaseException as error:
        if not wire.connected:
            raise  # this is a process that the code forked
        try:
            if setup.mode == "batch" and given is not None:
                output.consumed = 0  # the node tries a batch again in halves
            else:
                output.salvage()
        except Exception:  # the first exception is the one to report
            output.consumed = 0
        if not setup.pooled:
            raise
        report(error, given, output, setup)


def orders(wire: Wire, setup: Setup) -> Iterator[tuple[Any, int]]:
    """Yields what each call is given, and its number."""
    schema = schema_of(setup.input) if setup.input else None
    batches: list[pa.RecordBatch] = []
    while (order := wire.receive())[0] != END:
        for message in pa.ipc.MessageReader.open_stream(pa.py_buffer(order[1])):
            if message.type != "schema":
                batches.append(pa.ipc.read_record_batch(message, schema))
        if order[0] != ROWS:
            yield None if schema is None else pa.Table.from_batches(batches, schema) if setup.mode == "table" else batches[0], order[2]
            batches = []


def serve(wire: Wire, setup: Setup, function: Function) -> None:
    kind: type[Output] = importlib.import_module(f"{__package__}.untyped").UntypedOutput if setup.auto else Output

    def work(calls: Iterable[tuple[Any, int]]) -> None:
        output = kind(wire, setup)
        for given, call in calls:
            answer(function, given, call, output, setup, wire)

    if setup.threads <= 1:
        work(orders(wire, setup))
        return
    waiting = importlib.import_module("queue").SimpleQueue()
    for started, order in enumerate(orders(wire, setup)):
        waiting.put(order)
        if started < setup.threads:
            threading.Thread(target=work, args=[iter(waiting.get, None)], daemon=True).start()
