# The files that DuckDB cannot write, or only at Brotli's slowest level.
params: {data: ../data/wide-large}
operators:
  plain: {type: read_parquet, path: "${data}/plain.parquet"}
  arrow: {type: write_arrow, input: plain, path: "${data}/plain.arrow"}
  brotli: {type: write_parquet, input: plain, path: "${data}/brotli.parquet", compression: brotli}
