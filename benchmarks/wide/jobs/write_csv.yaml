x-sql: |
  from recent
x-ordered: true
params: {data: ../../data/wide-large, out: ../../data/result.csv}
operators:
  recent: {type: read_parquet, path: "${data}/recent.parquet"}
  written: {type: write_csv, input: recent, path: "${out}"}
