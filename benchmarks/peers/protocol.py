"""How the benchmark talks to a peer: run_NAME.py DATA THREADS RUNS QUERY... prints times and answers as JSON."""

import csv
import io
import json
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from typing import Any

Answer = tuple[Sequence[str], Iterable[Sequence[Any]]]

DATA, THREADS, RUNS, QUERIES = sys.argv[1], int(sys.argv[2]), int(sys.argv[3]), sys.argv[4:]


def path(table: str) -> str:
    return f"{DATA}/{table}.parquet"


def measure(version: str, run: Callable[[str], Answer]) -> None:
    """Times each query. The engine must have started, and run must give column names and computed rows."""
    ready = time.time_ns()
    runs = {query: [timed(run, query) for _ in range(RUNS)] for query in QUERIES}
    json.dump({"version": version, "ready_unix_nanos": ready, "runs": runs}, sys.stdout)


def timed(run: Callable[[str], Answer], query: str) -> dict[str, Any]:
    began = time.perf_counter()
    columns, rows = run(query)
    seconds = time.perf_counter() - began
    text = io.StringIO()
    csv.writer(text).writerows([columns, *rows])
    return {"seconds": seconds, "csv": text.getvalue()}
