x-sql: |
  select shop, arg_max(sku, amount * 1e9 + id) best, first(kind order by id) earliest, max(seen) latest from events group by all
x-polars: |
  events.group_by("shop").agg(best=col("sku").get((col("amount") * 1e9 + col("id")).arg_max()),
  earliest=col("kind").get(col("id").arg_min()), latest=col("seen").max())
params: {data: ../../data/wide-large, out: ../../data/result.parquet}
operators:
  events: {type: read_parquet, path: "${data}/events.parquet"}
  totals:
    type: aggregate
    input: events
    group_by: shop
    columns:
      best: arg_max(sku, amount * 1e9 + id)
      earliest: first(kind order by id)
      latest: max(seen)
  written: {type: write_parquet, input: totals, path: "${out}"}
