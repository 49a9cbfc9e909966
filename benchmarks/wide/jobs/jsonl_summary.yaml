x-sql: |
  select kind, sum(amount) s, max(ctx.shop) m from read_json('${data}/events.jsonl') group by all
params: {data: ../../data/wide-large, out: ../../data/result.parquet}
operators:
  events: {type: read_json, path: "${data}/events.jsonl"}
  totals: {type: aggregate, input: events, group_by: kind, columns: {s: sum(amount), m: max(ctx.shop)}}
  written: {type: write_parquet, input: totals, path: "${out}"}
