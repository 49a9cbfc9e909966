x-sql: |
  select shop, string_agg(kind, ',' order by id) k from events group by all
params: {data: ../../data/wide-large, out: ../../data/result.parquet}
operators:
  events: {type: read_parquet, path: "${data}/events.parquet"}
  totals: {type: aggregate, input: events, group_by: shop, columns: {k: "string_agg(kind, ',' order by id)"}}
  written: {type: write_parquet, input: totals, path: "${out}"}
