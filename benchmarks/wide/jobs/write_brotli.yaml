x-sql: |
  from recent where region < 2
x-copy: compression brotli
x-ordered: true
x-uncounted: DuckDB compresses at Brotli's slowest level
params: {data: ../../data/wide-large, out: ../../data/result.parquet}
operators:
  recent: {type: read_parquet, path: "${data}/recent.parquet"}
  kept: {type: filter, input: recent, where: region < 2}
  written: {type: write_parquet, input: kept, path: "${out}", compression: brotli}
