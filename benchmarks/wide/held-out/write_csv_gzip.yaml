x-sql: |
  from recent where region < 30
x-ordered: true
params: {data: ../../data/held-out-large, out: ../../data/result.csv.gz}
operators:
  recent: {type: read_parquet, path: "${data}/recent.parquet"}
  kept: {type: filter, input: recent, where: region < 30}
  written: {type: write_csv, input: kept, path: "${out}"}
