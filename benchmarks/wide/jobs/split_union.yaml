x-sql: |
  select region, sum(amount) s from (select region, amount * 0.9e0 amount from events where qty > 25 union all select region, amount from
  events where qty > 25 is not true) group by all
x-polars: |
  pl.concat([events.filter(col("qty") > 25).with_columns(col("amount") * 0.9), events.remove(col("qty") > 25)])
  .group_by("region").agg(s=col("amount").sum())
params: {data: ../../data/wide-large, out: ../../data/result.parquet}
operators:
  events: {type: read_parquet, path: "${data}/events.parquet"}
  sizes: {type: split, input: events, where: qty > 25}
  reduced: {type: derive, input: sizes.match, columns: {amount: amount * 0.9e0}}
  both: {type: union, inputs: [reduced, sizes.rest]}
  totals: {type: aggregate, input: both, group_by: region, columns: {s: sum(amount)}}
  written: {type: write_parquet, input: totals, path: "${out}"}
