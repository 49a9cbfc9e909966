"""DuckDB's way to the slow step: adds scores to the rows of a CSV file, in as many processes as Reprise has workers."""

import csv
import os
import sys
from multiprocessing import Pool

from score import score


def main(source: str, target: str) -> None:
    with open(source, newline="") as file:
        rows = list(csv.DictReader(file))
    with Pool(int(os.environ["THREADS"])) as pool:
        scores = pool.map(score, rows, chunksize=200)
    with open(target, "w", newline="") as file:
        writer = csv.DictWriter(file, ["o_custkey", "o_totalprice", "score"], extrasaction="ignore")
        writer.writeheader()
        writer.writerows({**row, **added} for row, added in zip(rows, scores))


if __name__ == "__main__":
    main(*sys.argv[1:])
