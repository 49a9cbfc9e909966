x-sql: |
  select id, sku, amount from events order by sku, id
x-ordered: true
params: {data: ../../data/wide-large, out: ../../data/result.parquet}
operators:
  events: {type: read_parquet, path: "${data}/events.parquet"}
  picked: {type: select, input: events, columns: [id, sku, amount]}
  sorted: {type: sort, input: picked, by: [sku, id]}
  written: {type: write_parquet, input: sorted, path: "${out}"}
