x-sql: |
  select shop, list_unique(sizes) kinds, list_sort(sizes)[1:3] smallest, list_contains(sizes, 7) seven from (select shop, list(qty) sizes from
  events where qty < 20 group by all)
params: {data: ../../data/held-out-large, out: ../../data/result.parquet}
operators:
  events: {type: read_parquet, path: "${data}/events.parquet"}
  small: {type: filter, input: events, where: qty < 20}
  gathered: {type: aggregate, input: small, group_by: shop, columns: {sizes: list(qty)}}
  derived: {type: derive, input: gathered, columns: {kinds: list_unique(sizes), smallest: "list_sort(sizes)[1:3]", seven: "list_contains(sizes, 7)"}}
  picked: {type: select, input: derived, drop: sizes}
  written: {type: write_parquet, input: picked, path: "${out}"}
