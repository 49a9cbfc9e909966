x-sql: |
  select region, count(distinct visitor) u from events group by all
params: {data: ../../data/wide-large, out: ../../data/result.parquet}
operators:
  events: {type: read_parquet, path: "${data}/events.parquet"}
  totals: {type: aggregate, input: events, group_by: region, columns: {u: count(distinct visitor)}}
  written: {type: write_parquet, input: totals, path: "${out}"}
