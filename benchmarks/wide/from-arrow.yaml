# Turns a job's Arrow file into one that DuckDB can check.
params: {from: result.arrow, out: result.parquet}
operators:
  rows: {type: read_arrow, path: "${from}"}
  written: {type: write_parquet, input: rows, path: "${out}"}
