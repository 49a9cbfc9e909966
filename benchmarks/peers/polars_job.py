"""Times a job of the wide benchmark in Polars: polars_job.py DATA SQL OUT RUNS prints the seconds of each run as JSON."""

import json
import re
import sys
import time
from pathlib import Path

import polars as pl

DATA, SQL, OUT, RUNS = Path(sys.argv[1]), sys.argv[2], sys.argv[3], int(sys.argv[4])


def run() -> float:
    began = time.perf_counter()
    words = set(re.findall(r"\w+", SQL))
    tables = {path.stem: pl.scan_parquet(path) for path in DATA.glob("*.parquet") if path.stem in words}
    # Unlike DuckDB, Polars needs the select before every from.
    rows = pl.SQLContext(tables).execute(re.sub(r"(^|\()from ", r"\1select * from ", SQL))
    if OUT.endswith(".csv"):
        rows.sink_csv(OUT)
    else:
        rows.sink_parquet(OUT, compression="snappy")
    return time.perf_counter() - began


if __name__ == "__main__":
    json.dump([run() for _ in range(RUNS)], sys.stdout)
