x-sql: |
  select kind, region, median(amount) m, stddev(amount) d from events group by all
params: {data: ../../data/wide-large, out: ../../data/result.parquet}
operators:
  events: {type: read_parquet, path: "${data}/events.parquet"}
  totals: {type: aggregate, input: events, group_by: [kind, region], columns: {m: median(amount), d: stddev(amount)}}
  written: {type: write_parquet, input: totals, path: "${out}"}
