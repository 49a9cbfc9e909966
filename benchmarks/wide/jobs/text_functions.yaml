x-sql: |
  select sum(length(upper(split_part(url, '/', 3)) || '-' || replace(sku, 'sku', '')))::bigint n from events
params: {data: ../../data/wide-large, out: ../../data/result.parquet}
operators:
  events: {type: read_parquet, path: "${data}/events.parquet"}
  totals: {type: aggregate, input: events, columns: {n: "sum(length(upper(split_part(url, '/', 3)) || '-' || replace(sku, 'sku', '')))"}}
  written: {type: write_parquet, input: totals, path: "${out}"}
