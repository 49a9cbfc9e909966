x-sql: |
  select kind, region, sum(amount) s, avg(qty) q from events group by all
params: {data: ../../data/wide-large, out: ../../data/result.parquet}
operators:
  events: {type: read_parquet, path: "${data}/events.parquet"}
  totals: {type: aggregate, input: events, group_by: [kind, region], columns: {s: sum(amount), q: avg(qty)}}
  written: {type: write_parquet, input: totals, path: "${out}"}
