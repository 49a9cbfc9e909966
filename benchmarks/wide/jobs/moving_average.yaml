x-sql: |
  select max(m) m from (select avg(amount) over (partition by region order by id rows between 29 preceding and current row) m from events)
x-polars: |
  events.select(m=col("amount").rolling_mean(30, min_samples=1).over("region", order_by="id").max())
params: {data: ../../data/wide-large, out: ../../data/result.parquet}
operators:
  events: {type: read_parquet, path: "${data}/events.parquet"}
  moving: {type: window, input: events, partition_by: region, order_by: id, columns: {m: avg(amount) over (rows between 29 preceding and current row)}}
  totals: {type: aggregate, input: moving, columns: {m: max(m)}}
  written: {type: write_parquet, input: totals, path: "${out}"}
