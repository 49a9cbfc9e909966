x-sql: |
  select id1, id2, id3, id4, id5, id6, sum(v3) s, count(*) n from groups where v1 = 1 group by all
params: {data: ../../data/held-out-large, out: ../../data/result.parquet}
operators:
  groups: {type: read_parquet, path: "${data}/groups.parquet"}
  kept: {type: filter, input: groups, where: v1 = 1}
  totals: {type: aggregate, input: kept, group_by: [id1, id2, id3, id4, id5, id6], columns: {s: sum(v3), n: count(*)}}
  written: {type: write_parquet, input: totals, path: "${out}"}
