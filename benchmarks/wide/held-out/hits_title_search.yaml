x-sql: |
  select country, min(url) u, min(title) t, count(*) n from hits where title like '%Search%' and url not like '%from=%' group by all
params: {data: ../../data/held-out-large, out: ../../data/result.parquet}
operators:
  hits: {type: read_parquet, path: "${data}/hits.parquet"}
  kept: {type: filter, input: hits, where: title like '%Search%' and url not like '%from=%'}
  totals: {type: aggregate, input: kept, group_by: country, columns: {u: min(url), t: min(title), n: count(*)}}
  written: {type: write_parquet, input: totals, path: "${out}"}
