x-sql: |
  select country, name, sum(amount * weight) s from events join items using (sku) join shops using (shop) join regions using (region) where
  weight < 100 group by all
params: {data: ../../data/wide-large, out: ../../data/result.parquet}
operators:
  events: {type: read_parquet, path: "${data}/events.parquet"}
  items: {type: read_parquet, path: "${data}/items.parquet"}
  shops: {type: read_parquet, path: "${data}/shops.parquet"}
  regions: {type: read_parquet, path: "${data}/regions.parquet"}
  with_item: {type: join, left: events, right: items, keys: sku}
  with_shop: {type: join, left: with_item, right: shops, keys: shop}
  with_region: {type: join, left: with_shop, right: regions, keys: region}
  light: {type: filter, input: with_region, where: weight < 100}
  totals: {type: aggregate, input: light, group_by: [country, name], columns: {s: sum(amount * weight)}}
  written: {type: write_parquet, input: totals, path: "${out}"}
