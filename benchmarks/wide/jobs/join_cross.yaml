x-sql: |
  select plan, region, sum(amount * rate) s from events, (values ('low', 0.9e0), ('mid', 1e0), ('high', 1.2e0)) t(plan, rate) group by all
x-polars: |
  events.join(pl.LazyFrame({"plan": ["low", "mid", "high"], "rate": [0.9, 1.0, 1.2]}), how="cross")
  .group_by("plan", "region").agg(s=(col("amount") * col("rate")).sum())
params: {data: ../../data/wide-large, out: ../../data/result.parquet}
operators:
  events: {type: read_parquet, path: "${data}/events.parquet"}
  plans: {type: values, columns: {plan: text, rate: double}, rows: [[low, 0.9], [mid, 1], [high, 1.2]]}
  paired: {type: join, left: events, right: plans, kind: cross}
  totals: {type: aggregate, input: paired, group_by: [plan, region], columns: {s: sum(amount * rate)}}
  written: {type: write_parquet, input: totals, path: "${out}"}
