x-sql: |
  select id1, id2, sum(v1)::bigint s from groups group by all
params: {data: ../../data/held-out-large, out: ../../data/result.parquet}
operators:
  groups: {type: read_parquet, path: "${data}/groups.parquet"}
  totals: {type: aggregate, input: groups, group_by: [id1, id2], columns: {s: sum(v1)}}
  written: {type: write_parquet, input: totals, path: "${out}"}
