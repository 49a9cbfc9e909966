x-sql: |
  select id3, max(v1) - min(v2) spread, avg(v3) m from groups group by all
params: {data: ../../data/wide-large, out: ../../data/result.parquet}
operators:
  groups: {type: read_parquet, path: "${data}/groups.parquet"}
  totals: {type: aggregate, input: groups, group_by: id3, columns: {spread: max(v1) - min(v2), m: avg(v3)}}
  written: {type: write_parquet, input: totals, path: "${out}"}
