"""Usage: orders.py ROWS WORKBOOK PARQUET. Saves the same made-up orders in both files."""

import random
import sys
from datetime import date, datetime, timedelta

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq

draw = random.Random(1)
orders = [
    {
        "id": i,
        "customer": f"Customer {draw.randrange(50_000)}",
        "region": draw.choice(["North", "South", "East", "West"]),
        "day": date(2024, 1, 1) + timedelta(days=draw.randrange(700)),
        "shipped": datetime(2024, 1, 1) + timedelta(seconds=draw.randrange(60_000_000)),
        "units": draw.randrange(1, 100),
        "price": draw.randrange(100_000) / 100,
        "paid": draw.random() < 0.9,
    }
    for i in range(int(sys.argv[1]))
]
book = openpyxl.Workbook(write_only=True)
sheet = book.create_sheet("Orders")
sheet.append(list(orders[0]))
for order in orders:
    sheet.append(list(order.values()))
book.save(sys.argv[2])
pq.write_table(pa.Table.from_pylist(orders), sys.argv[3])
