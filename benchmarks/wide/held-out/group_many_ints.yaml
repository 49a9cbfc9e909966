x-sql: |
  select id6, sum(v1)::bigint s1, sum(v2)::bigint s2, sum(v3) s3 from groups group by all
params: {data: ../../data/held-out-large, out: ../../data/result.parquet}
operators:
  groups: {type: read_parquet, path: "${data}/groups.parquet"}
  totals: {type: aggregate, input: groups, group_by: id6, columns: {s1: sum(v1), s2: sum(v2), s3: sum(v3)}}
  written: {type: write_parquet, input: totals, path: "${out}"}
