x-sql: |
  from events where region < 50
x-ordered: true
params: {data: ../../data/wide-large, out: ../../data/result.parquet}
operators:
  events: {type: read_parquet, path: "${data}/events.parquet"}
  half: {type: filter, input: events, where: region < 50}
  written: {type: write_parquet, input: half, path: "${out}"}
