x-sql: |
  select url, count(*) n from events group by all order by n desc, url limit 10
x-ordered: true
params: {data: ../../data/wide-large, out: ../../data/result.parquet}
operators:
  events: {type: read_parquet, path: "${data}/events.parquet"}
  totals: {type: aggregate, input: events, group_by: url, columns: {n: count(*)}}
  sorted: {type: sort, input: totals, by: [n desc, url]}
  top: {type: limit, input: sorted, count: 10}
  written: {type: write_parquet, input: top, path: "${out}"}
