x-sql: |
  from recent
x-copy: compression lz4_raw
x-ordered: true
params: {data: ../../data/held-out-large, out: ../../data/result.parquet}
operators:
  recent: {type: read_parquet, path: "${data}/recent.parquet"}
  written: {type: write_parquet, input: recent, path: "${out}", compression: lz4}
