x-sql: |
  from recent
x-copy: compression zstd
x-ordered: true
params: {data: ../../data/wide-large, out: ../../data/result.parquet}
operators:
  recent: {type: read_parquet, path: "${data}/recent.parquet"}
  written: {type: write_parquet, input: recent, path: "${out}", compression: zstd}
