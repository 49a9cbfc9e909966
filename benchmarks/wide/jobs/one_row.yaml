x-sql: |
  from events where id = 4000
params: {data: ../../data/wide-large, out: ../../data/result.parquet}
operators:
  events: {type: read_parquet, path: "${data}/events.parquet"}
  one: {type: filter, input: events, where: id = 4000}
  written: {type: write_parquet, input: one, path: "${out}"}
