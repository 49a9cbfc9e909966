x-sql: |
  select kind, sum(paid) p from events join paid using (id) group by all
params: {data: ../../data/wide-large, out: ../../data/result.parquet}
operators:
  events: {type: read_parquet, path: "${data}/events.parquet"}
  paid: {type: read_parquet, path: "${data}/paid.parquet"}
  joined: {type: join, left: events, right: paid, keys: id}
  totals: {type: aggregate, input: joined, group_by: kind, columns: {p: sum(paid)}}
  written: {type: write_parquet, input: totals, path: "${out}"}
