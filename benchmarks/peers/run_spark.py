"""TPC-H in Spark SQL, in local mode on loopback, from the SQL that DuckDB runs."""

import os
import re
import tempfile
from pathlib import Path

from protocol import THREADS, Answer, measure, path
from pyspark.sql import SparkSession

LOOPBACK = "127.0.0.1"


def run(spark: SparkSession, query: str) -> Answer:
    sql = (Path(__file__).parent.parent / "tpch" / f"{query}.sql").read_text()
    # Spark would round the mean of a decimal to six places.
    frame = spark.sql(re.sub(r"avg\((\w+)\)", r"avg(double(\1))", sql))
    return frame.columns, frame.collect()


def main(scratch: str) -> None:
    os.environ.update(SPARK_LOCAL_IP=LOOPBACK, SPARK_LOCAL_HOSTNAME=LOOPBACK)
    settings = {
        "spark.driver.host": LOOPBACK,
        "spark.driver.bindAddress": LOOPBACK,
        "spark.driver.memory": "4g",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.sql.shuffle.partitions": str(THREADS),
        "spark.sql.warehouse.dir": scratch,
    }
    with SparkSession.builder.master(f"local[{THREADS}]").config(map=settings).getOrCreate() as spark:
        for table in ("customer", "orders", "lineitem"):
            spark.read.parquet(path(table)).createOrReplaceTempView(table)
        measure(spark.version, lambda query: run(spark, query))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(folder)
