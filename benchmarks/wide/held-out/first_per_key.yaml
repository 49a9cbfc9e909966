x-sql: |
  select distinct on (sku) id, sku, amount, seen from events order by sku, id
params: {data: ../../data/held-out-large, out: ../../data/result.parquet}
operators:
  events: {type: read_parquet, path: "${data}/events.parquet"}
  picked: {type: select, input: events, columns: [id, sku, amount, seen]}
  firsts: {type: distinct, input: picked, columns: sku}
  written: {type: write_parquet, input: firsts, path: "${out}"}
