x-sql: |
  select kind, sum(amount) s, max(url) u, min(visitor) v, max(seen) t from plain group by all
x-uncounted: DuckDB reads uncompressed Parquet
params: {data: ../../data/wide-large, out: ../../data/result.parquet}
operators:
  events: {type: read_arrow, path: "${data}/plain.arrow"}
  totals: {type: aggregate, input: events, group_by: kind, columns: {s: sum(amount), u: max(url), v: min(visitor), t: max(seen)}}
  written: {type: write_parquet, input: totals, path: "${out}"}
