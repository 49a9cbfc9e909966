# Every cell of a workbook is read, and written to a file that can be checked.
params: {from: orders.xlsx, out: orders.parquet}
operators:
  orders: {type: read_excel, path: $from}
  result: {type: write_parquet, input: orders, path: $out}
