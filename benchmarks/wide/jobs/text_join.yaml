x-sql: |
  select brand, sum(weight * qty)::bigint w from events join items using (sku) group by all
params: {data: ../../data/wide-large, out: ../../data/result.parquet}
operators:
  events: {type: read_parquet, path: "${data}/events.parquet"}
  items: {type: read_parquet, path: "${data}/items.parquet"}
  joined: {type: join, left: events, right: items, keys: sku}
  totals: {type: aggregate, input: joined, group_by: brand, columns: {w: sum(weight * qty)}}
  written: {type: write_parquet, input: totals, path: "${out}"}
