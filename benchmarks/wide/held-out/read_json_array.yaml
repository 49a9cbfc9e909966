x-sql: |
  select kind, sum(amount * qty) s, max(sku) k from read_json('${data}/events.json.gz') group by all
params: {data: ../../data/held-out-large, out: ../../data/result.parquet}
operators:
  events: {type: read_json, path: "${data}/events.json.gz"}
  totals: {type: aggregate, input: events, group_by: kind, columns: {s: sum(amount * qty), k: max(sku)}}
  written: {type: write_parquet, input: totals, path: "${out}"}
