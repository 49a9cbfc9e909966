x-sql: |
  select kind, sum(amount) s from read_parquet('${data}/many/**/*.parquet') group by all
params: {data: ../../data/wide-large, out: ../../data/result.parquet}
operators:
  events: {type: read_parquet, path: "${data}/many/**/*.parquet"}
  totals: {type: aggregate, input: events, group_by: kind, columns: {s: sum(amount)}}
  written: {type: write_parquet, input: totals, path: "${out}"}
