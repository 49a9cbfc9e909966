x-sql: |
  select url, count(*) n from hits where counter_id = 0 and event_date between '2025-07-05' and '2025-07-25' and not is_refresh group by all
  order by n desc, url limit 10 offset 50
x-ordered: true
params: {data: ../../data/wide-large, out: ../../data/result.parquet}
operators:
  hits: {type: read_parquet, path: "${data}/hits.parquet"}
  kept: {type: filter, input: hits, where: counter_id = 0 and event_date between '2025-07-05' and '2025-07-25' and not is_refresh}
  totals: {type: aggregate, input: kept, group_by: url, columns: {n: count(*)}}
  sorted: {type: sort, input: totals, by: [n desc, url]}
  top: {type: limit, input: sorted, count: 10, offset: 50}
  written: {type: write_parquet, input: top, path: "${out}"}
