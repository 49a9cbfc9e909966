x-sql: |
  select sku, sum(qty)::bigint s, avg(amount) a from events group by all
params: {data: ../../data/wide-large, out: ../../data/result.parquet}
operators:
  events: {type: read_parquet, path: "${data}/events.parquet"}
  totals: {type: aggregate, input: events, group_by: sku, columns: {s: sum(qty), a: avg(amount)}}
  written: {type: write_parquet, input: totals, path: "${out}"}
