x-sql: |
  from recent where region < 30
x-copy: compression gzip
x-ordered: true
params: {data: ../../data/held-out-large, out: ../../data/result.parquet}
operators:
  recent: {type: read_parquet, path: "${data}/recent.parquet"}
  kept: {type: filter, input: recent, where: region < 30}
  written: {type: write_parquet, input: kept, path: "${out}", compression: gzip}
