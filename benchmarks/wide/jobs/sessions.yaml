x-sql: |
  select count_if(gap > 1800)::bigint n from (select date_diff('second', lag(seen) over (partition by visitor order by seen, id), seen) gap
  from events)
x-polars: |
  events.sort("seen", "id").select(n=(col("seen").diff().over("visitor").dt.total_seconds() > 1800).sum())
params: {data: ../../data/wide-large, out: ../../data/result.parquet}
operators:
  events: {type: read_parquet, path: "${data}/events.parquet"}
  gaps: {type: window, input: events, partition_by: visitor, order_by: [seen, id], columns: {gap: "date_diff('second', lag(seen), seen)"}}
  totals: {type: aggregate, input: gaps, columns: {n: count_if(gap > 1800)}}
  written: {type: write_parquet, input: totals, path: "${out}"}
