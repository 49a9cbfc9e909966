"""Usage: with_pandas.py WORKBOOK. Prints how many rows it has, and the seconds and CPU seconds that reading took."""

import sys
import time

import openpyxl  # noqa: F401 (pandas would import it while the clock runs)
import pandas

began, began_cpu = time.perf_counter(), time.process_time()
orders = pandas.read_excel(sys.argv[1], engine="openpyxl")
print(len(orders), time.perf_counter() - began, time.process_time() - began_cpu)
