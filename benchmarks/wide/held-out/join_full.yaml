x-sql: |
  select count(*) n, count(amount) ordered, sum(paid) p from (from events where region < 30) full join (from paid where paid < 5000) using
  (id)
params: {data: ../../data/held-out-large, out: ../../data/result.parquet}
operators:
  events: {type: read_parquet, path: "${data}/events.parquet"}
  paid: {type: read_parquet, path: "${data}/paid.parquet"}
  near: {type: filter, input: events, where: region < 30}
  cheap: {type: filter, input: paid, where: paid < 5000}
  joined: {type: join, left: near, right: cheap, kind: full, keys: id}
  totals: {type: aggregate, input: joined, columns: {n: count(*), ordered: count(amount), p: sum(paid)}}
  written: {type: write_parquet, input: totals, path: "${out}"}
