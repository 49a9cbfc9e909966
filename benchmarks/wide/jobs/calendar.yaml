x-sql: |
  select strftime(seen, '%Y-%m-%d') d, hour(seen) h, count(*) n from events group by all
x-polars: |
  events.group_by(d=col("seen").dt.strftime("%Y-%m-%d"), h=col("seen").dt.hour()).agg(n=pl.len())
params: {data: ../../data/wide-large, out: ../../data/result.parquet}
operators:
  events: {type: read_parquet, path: "${data}/events.parquet"}
  timed: {type: derive, input: events, columns: {d: "strftime(seen, '%Y-%m-%d')", h: hour(seen)}}
  totals: {type: aggregate, input: timed, group_by: [d, h], columns: {n: count(*)}}
  written: {type: write_parquet, input: totals, path: "${out}"}
