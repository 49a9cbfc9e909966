x-sql: |
  select kind, sum(amount) s, max(url) u, min(visitor) v, max(seen) t from gzip group by all
params: {data: ../../data/wide-large, out: ../../data/result.parquet}
operators:
  events: {type: read_parquet, path: "${data}/gzip.parquet"}
  totals: {type: aggregate, input: events, group_by: kind, columns: {s: sum(amount), u: max(url), v: min(visitor), t: max(seen)}}
  written: {type: write_parquet, input: totals, path: "${out}"}
