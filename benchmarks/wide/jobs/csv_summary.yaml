x-sql: |
  select kind, sum(amount) s from read_csv('${data}/events.csv') group by all
params: {data: ../../data/wide-large, out: ../../data/result.parquet}
operators:
  events: {type: read_csv, path: "${data}/events.csv"}
  totals: {type: aggregate, input: events, group_by: kind, columns: {s: sum(amount)}}
  written: {type: write_parquet, input: totals, path: "${out}"}
