x-sql: |
  select distinct visitor, kind from events
params: {data: ../../data/wide-large, out: ../../data/result.parquet}
operators:
  events: {type: read_parquet, path: "${data}/events.parquet"}
  picked: {type: select, input: events, columns: [visitor, kind]}
  unique: {type: distinct, input: picked}
  written: {type: write_parquet, input: unique, path: "${out}"}
