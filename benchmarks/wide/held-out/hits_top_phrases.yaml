x-sql: |
  select search_phrase, count(distinct user_id) u from hits where search_phrase <> '' group by all order by u desc, search_phrase limit 10
x-ordered: true
params: {data: ../../data/held-out-large, out: ../../data/result.parquet}
operators:
  hits: {type: read_parquet, path: "${data}/hits.parquet"}
  kept: {type: filter, input: hits, where: search_phrase <> ''}
  totals: {type: aggregate, input: kept, group_by: search_phrase, columns: {u: count(distinct user_id)}}
  sorted: {type: sort, input: totals, by: [u desc, search_phrase]}
  top: {type: limit, input: sorted, count: 10}
  written: {type: write_parquet, input: top, path: "${out}"}
