x-sql: |
  select region_id, sum(price * (1 - discount)) net, sum(round(price * 0.19, 2)) tax, avg(price) mean from hits group by all
params: {data: ../../data/wide-large, out: ../../data/result.parquet}
operators:
  hits: {type: read_parquet, path: "${data}/hits.parquet"}
  totals:
    type: aggregate
    input: hits
    group_by: region_id
    columns:
      net: sum(price * (1 - discount))
      tax: sum(round(price * 0.19, 2))
      mean: avg(price)
  written: {type: write_parquet, input: totals, path: "${out}"}
