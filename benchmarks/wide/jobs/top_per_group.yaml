x-sql: |
  select shop, id, amount from events qualify row_number() over (partition by shop order by amount desc, id) <= 2
x-polars: |
  events.sort("amount", "id", descending=[True, False]).group_by("shop").head(2).select("shop", "id", "amount")
params: {data: ../../data/wide-large, out: ../../data/result.parquet}
operators:
  events: {type: read_parquet, path: "${data}/events.parquet"}
  ranked: {type: window, input: events, partition_by: shop, order_by: [amount desc, id], columns: {place: row_number()}}
  best: {type: filter, input: ranked, where: place <= 2}
  picked: {type: select, input: best, columns: [shop, id, amount]}
  written: {type: write_parquet, input: picked, path: "${out}"}
