x-sql: |
  from recent
x-copy: compression uncompressed
x-ordered: true
x-uncounted: DuckDB writes uncompressed Parquet
params: {data: ../../data/held-out-large, out: ../../data/result.arrow}
operators:
  recent: {type: read_parquet, path: "${data}/recent.parquet"}
  written: {type: write_arrow, input: recent, path: "${out}"}
