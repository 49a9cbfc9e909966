x-sql: |
  select id2, id4, avg(v1 * v2) m, stddev_pop(v1) d, var_samp(v3) v from groups group by all
x-polars: |
  groups.group_by("id2", "id4").agg(m=(col("v1") * col("v2")).mean(), d=col("v1").std(0), v=col("v3").var())
params: {data: ../../data/wide-large, out: ../../data/result.parquet}
operators:
  groups: {type: read_parquet, path: "${data}/groups.parquet"}
  totals: {type: aggregate, input: groups, group_by: [id2, id4], columns: {m: avg(v1 * v2), d: stddev_pop(v1), v: var_samp(v3)}}
  written: {type: write_parquet, input: totals, path: "${out}"}
