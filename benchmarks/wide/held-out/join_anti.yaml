x-sql: |
  select id, sku, amount from events anti join paid using (id)
params: {data: ../../data/held-out-large, out: ../../data/result.parquet}
operators:
  events: {type: read_parquet, path: "${data}/events.parquet"}
  paid: {type: read_parquet, path: "${data}/paid.parquet"}
  unpaid: {type: join, left: events, right: paid, kind: anti, keys: id}
  picked: {type: select, input: unpaid, columns: [id, sku, amount]}
  written: {type: write_parquet, input: picked, path: "${out}"}
