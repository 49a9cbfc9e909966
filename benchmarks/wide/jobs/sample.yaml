x-sql: |
  select count(distinct id) n, min(amount) >= 0 positive from events using sample reservoir(5000 rows)
x-polars: |
  events.select(col("id", "amount").sample(5000, seed=0)).select(n=col("id").n_unique(), positive=col("amount").min() >= 0)
params: {data: ../../data/wide-large, out: ../../data/result.parquet}
operators:
  events: {type: read_parquet, path: "${data}/events.parquet"}
  drawn: {type: sample, input: events, count: 5000}
  totals: {type: aggregate, input: drawn, columns: {n: count(distinct id), positive: min(amount) >= 0}}
  written: {type: write_parquet, input: totals, path: "${out}"}
