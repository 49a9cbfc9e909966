x-sql: |
  select name, sum(amount) s from regions join events using (region) group by all
params: {data: ../../data/wide-large, out: ../../data/result.parquet}
operators:
  events: {type: read_parquet, path: "${data}/events.parquet"}
  regions: {type: read_parquet, path: "${data}/regions.parquet"}
  named: {type: join, left: regions, right: events, keys: region}
  totals: {type: aggregate, input: named, group_by: name, columns: {s: sum(amount)}}
  written: {type: write_parquet, input: totals, path: "${out}"}
