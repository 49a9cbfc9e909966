x-sql: |
  select avg(slowest) a from (select max(load_ms) over (partition by counter_id order by event_time range interval 1 hour preceding) slowest
  from hits)
params: {data: ../../data/wide-large, out: ../../data/result.parquet}
operators:
  hits: {type: read_parquet, path: "${data}/hits.parquet"}
  hourly:
    type: window
    input: hits
    partition_by: counter_id
    order_by: event_time
    columns:
      slowest: max(load_ms) over (range interval 1 hour preceding)
  totals: {type: aggregate, input: hourly, columns: {a: avg(slowest)}}
  written: {type: write_parquet, input: totals, path: "${out}"}
