"""TPC-H in Dask, with a process for each thread, on loopback. Money is doubles."""

import tempfile
from datetime import date
from typing import Any

import dask
import dask.dataframe as dd
import pandas as pd
from distributed import Client, LocalCluster
from protocol import THREADS, Answer, measure, path

MONEY = ("l_quantity", "l_extendedprice", "l_discount", "l_tax")


def read(table: str, columns: list[str], *filters: tuple[str, str, Any]) -> dd.DataFrame:
    # Without Arrow's types, each decimal and date would be a Python object.
    frame = dd.read_parquet(path(table), columns=columns, filters=list(filters), dtype_backend="pyarrow", blocksize="64MB")
    return frame.astype({name: "float64[pyarrow]" for name in columns if name in MONEY})


def q01() -> pd.DataFrame:
    keys = ["l_returnflag", "l_linestatus"]
    lines = read("lineitem", [*keys, *MONEY], ("l_shipdate", "<=", date(1998, 9, 2)))
    lines["disc_price"] = lines.l_extendedprice * (1 - lines.l_discount)
    lines["charge"] = lines.disc_price * (1 + lines.l_tax)
    totals = lines.groupby(keys).agg(
        sum_qty=("l_quantity", "sum"),
        sum_base_price=("l_extendedprice", "sum"),
        sum_disc_price=("disc_price", "sum"),
        sum_charge=("charge", "sum"),
        avg_qty=("l_quantity", "mean"),
        avg_price=("l_extendedprice", "mean"),
        avg_disc=("l_discount", "mean"),
        count_order=("l_quantity", "count"),
    )
    return totals.compute().sort_index().reset_index()


def q03() -> pd.DataFrame:
    day = date(1995, 3, 15)
    builders = read("customer", ["c_custkey"], ("c_mktsegment", "==", "BUILDING"))
    orders = read("orders", ["o_orderkey", "o_custkey", "o_orderdate", "o_shippriority"], ("o_orderdate", "<", day))
    lines = read("lineitem", ["l_orderkey", "l_extendedprice", "l_discount"], ("l_shipdate", ">", day))
    orders = orders.merge(builders, left_on="o_custkey", right_on="c_custkey")
    lines = lines.merge(orders, left_on="l_orderkey", right_on="o_orderkey")
    lines["revenue"] = lines.l_extendedprice * (1 - lines.l_discount)
    totals = lines.groupby(["l_orderkey", "o_orderdate", "o_shippriority"]).revenue.sum(split_out=1).reset_index().compute()
    best = totals.sort_values(["revenue", "o_orderdate", "l_orderkey"], ascending=[False, True, True]).head(10)
    return best[["l_orderkey", "revenue", "o_orderdate", "o_shippriority"]]


def q06() -> pd.DataFrame:
    year = ("l_shipdate", ">=", date(1994, 1, 1)), ("l_shipdate", "<", date(1995, 1, 1))
    lines = read("lineitem", ["l_quantity", "l_extendedprice", "l_discount"], *year)
    # A decimal need not become the nearest double, so the bounds lie between two cents.
    lines = lines[lines.l_discount.between(0.045, 0.075) & (lines.l_quantity < 23.995)]
    return pd.DataFrame({"revenue": [(lines.l_extendedprice * lines.l_discount).sum().compute()]})


def run(query: str) -> Answer:
    frame = {"q01": q01, "q03": q03, "q06": q06}[query]()
    return list(frame.columns), frame.itertuples(index=False)


if __name__ == "__main__":
    with (
        tempfile.TemporaryDirectory() as scratch,
        dask.config.set(temporary_directory=scratch),
        LocalCluster(
            n_workers=THREADS,
            threads_per_worker=1,
            host="127.0.0.1",
            protocol="tcp",
            # The scheduler serves HTTP even without a dashboard.
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        ) as cluster,
        Client(cluster),
    ):
        measure(dask.__version__, run)
