x-sql: |
  select watch_id, sum(price) over (partition by user_id order by event_time, watch_id) spent from hits
x-polars: |
  hits.select("watch_id", spent=col("price").cast(pl.Decimal(38, 2)).cum_sum().over("user_id", order_by=["event_time", "watch_id"]))
params: {data: ../../data/wide-large, out: ../../data/result.parquet}
operators:
  hits: {type: read_parquet, path: "${data}/hits.parquet"}
  running: {type: window, input: hits, partition_by: user_id, order_by: [event_time, watch_id], columns: {spent: sum(price)}}
  picked: {type: select, input: running, columns: [watch_id, spent]}
  written: {type: write_parquet, input: picked, path: "${out}"}
