"""Times a job of the wide benchmark in Polars: polars_job.py DATA QUERY OUT RUNS prints the seconds of each run as JSON.

The query is SQL, or a Python expression over the tables, pl and col.
"""

import json
import re
import sys
import time
from pathlib import Path

import polars as pl

DATA, QUERY, OUT, RUNS = Path(sys.argv[1]), sys.argv[2], sys.argv[3], int(sys.argv[4])


def run() -> float:
    began = time.perf_counter()
    words = set(re.findall(r"\w+", QUERY))
    tables = {path.stem: pl.scan_parquet(path) for path in DATA.glob("*.parquet") if path.stem in words}
    if QUERY.startswith(("select ", "from ", "with ")):
        # Unlike DuckDB, Polars needs the select before every from.
        rows = pl.SQLContext(tables).execute(re.sub(r"(^|\()from ", r"\1select * from ", QUERY))
    else:
        rows = eval(f"({QUERY})", {"pl": pl, "col": pl.col, **tables})
    if OUT.endswith(".csv"):
        rows.sink_csv(OUT)
    else:
        rows.sink_parquet(OUT, compression="snappy")
    return time.perf_counter() - began


if __name__ == "__main__":
    json.dump([run() for _ in range(RUNS)], sys.stdout)
