x-sql: |
  select id2, count(w) n, sum(v3 * w) s from groups left join pairs using (id6, id4) group by all
params: {data: ../../data/wide-large, out: ../../data/result.parquet}
operators:
  groups: {type: read_parquet, path: "${data}/groups.parquet"}
  pairs: {type: read_parquet, path: "${data}/pairs.parquet"}
  joined: {type: join, left: groups, right: pairs, kind: left, keys: [id6, id4]}
  totals: {type: aggregate, input: joined, group_by: id2, columns: {n: count(w), s: sum(v3 * w)}}
  written: {type: write_parquet, input: totals, path: "${out}"}
