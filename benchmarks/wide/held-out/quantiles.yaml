x-sql: |
  select country, quantile_disc(response_ms, 0.5) p50, quantile_cont(load_ms, 0.99) p99 from hits group by all
params: {data: ../../data/held-out-large, out: ../../data/result.parquet}
operators:
  hits: {type: read_parquet, path: "${data}/hits.parquet"}
  totals: {type: aggregate, input: hits, group_by: country, columns: {p50: "quantile_disc(response_ms, 0.5)", p99: "quantile_cont(load_ms, 0.99)"}}
  written: {type: write_parquet, input: totals, path: "${out}"}
