"""TPC-H in Polars. Money is doubles, since a product of its decimals is rounded to the scale of its factors."""

from datetime import date

import polars as pl
from protocol import Answer, measure, path

PRICE, DISCOUNT, QUANTITY, TAX = (
    pl.col(name).cast(pl.Float64) for name in ("l_extendedprice", "l_discount", "l_quantity", "l_tax")
)


def q01() -> pl.LazyFrame:
    return (
        pl.scan_parquet(path("lineitem"))
        .filter(pl.col("l_shipdate") <= date(1998, 9, 2))
        .group_by("l_returnflag", "l_linestatus")
        .agg(
            sum_qty=QUANTITY.sum(),
            sum_base_price=PRICE.sum(),
            sum_disc_price=(PRICE * (1 - DISCOUNT)).sum(),
            sum_charge=(PRICE * (1 - DISCOUNT) * (1 + TAX)).sum(),
            avg_qty=QUANTITY.mean(),
            avg_price=PRICE.mean(),
            avg_disc=DISCOUNT.mean(),
            count_order=pl.len(),
        )
        .sort("l_returnflag", "l_linestatus")
    )


def q03() -> pl.LazyFrame:
    day = date(1995, 3, 15)
    builders = pl.scan_parquet(path("customer")).filter(pl.col("c_mktsegment") == "BUILDING")
    orders = pl.scan_parquet(path("orders")).filter(pl.col("o_orderdate") < day)
    return (
        pl.scan_parquet(path("lineitem"))
        .filter(pl.col("l_shipdate") > day)
        .join(orders.join(builders, left_on="o_custkey", right_on="c_custkey"), left_on="l_orderkey", right_on="o_orderkey")
        .group_by("l_orderkey", "o_orderdate", "o_shippriority")
        .agg(revenue=(PRICE * (1 - DISCOUNT)).sum())
        .select("l_orderkey", "revenue", "o_orderdate", "o_shippriority")
        .sort("revenue", "o_orderdate", "l_orderkey", descending=[True, False, False])
        .head(10)
    )


def q06() -> pl.LazyFrame:
    return (
        pl.scan_parquet(path("lineitem"))
        .filter(
            pl.col("l_shipdate").is_between(date(1994, 1, 1), date(1995, 1, 1), closed="left"),
            DISCOUNT.is_between(0.05, 0.07),
            QUANTITY < 24,
        )
        .select(revenue=(PRICE * DISCOUNT).sum())
    )


def run(query: str) -> Answer:
    frame = {"q01": q01, "q03": q03, "q06": q06}[query]().collect(engine="streaming")
    return frame.columns, frame.rows()


if __name__ == "__main__":
    measure(pl.__version__, run)
