x-sql: |
  select visitor, shop, count(*) n, sum(amount) s from events group by all order by s desc, visitor limit 10
x-ordered: true
params: {data: ../../data/wide-large, out: ../../data/result.parquet}
operators:
  events: {type: read_parquet, path: "${data}/events.parquet"}
  totals: {type: aggregate, input: events, group_by: [visitor, shop], columns: {n: count(*), s: sum(amount)}}
  sorted: {type: sort, input: totals, by: [s desc, visitor]}
  top: {type: limit, input: sorted, count: 10}
  written: {type: write_parquet, input: top, path: "${out}"}
