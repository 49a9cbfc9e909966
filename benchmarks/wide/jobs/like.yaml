x-sql: |
  select count(*) n from events where url like '%abc%' or phrase ilike '%FLIGHTS to city 77%'
params: {data: ../../data/wide-large, out: ../../data/result.parquet}
operators:
  events: {type: read_parquet, path: "${data}/events.parquet"}
  found: {type: filter, input: events, where: url like '%abc%' or phrase ilike '%FLIGHTS to city 77%'}
  totals: {type: aggregate, input: found, columns: {n: count(*)}}
  written: {type: write_parquet, input: totals, path: "${out}"}
