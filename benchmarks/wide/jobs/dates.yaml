x-sql: |
  select date_trunc('week', seen) week_start, isodow(seen) dow, sum(date_diff('day', seen::date, last_day(seen)))::bigint left_over,
  max(time_bucket(interval 15 minute, seen + interval 1 month)) latest from events group by all
params: {data: ../../data/wide-large, out: ../../data/result.parquet}
operators:
  events: {type: read_parquet, path: "${data}/events.parquet"}
  derived: {type: derive, input: events, columns: {week_start: "date_trunc('week', seen)", dow: isodow(seen)}}
  totals:
    type: aggregate
    input: derived
    group_by: [week_start, dow]
    columns:
      left_over: sum(date_diff('day', seen::date, last_day(seen)))
      latest: max(time_bucket(interval 15 minute, seen + interval 1 month))
  written: {type: write_parquet, input: totals, path: "${out}"}
