x-sql: |
  select user_id, minute(event_time) m, search_phrase, count(*) n from hits group by all order by n desc, user_id, m, search_phrase limit 10
x-ordered: true
x-polars: |
  hits.group_by("user_id", col("event_time").dt.minute().alias("m"), "search_phrase").agg(n=pl.len())
  .sort(-col("n").cast(int), "user_id", "m", "search_phrase").head(10)
params: {data: ../../data/wide-large, out: ../../data/result.parquet}
operators:
  hits: {type: read_parquet, path: "${data}/hits.parquet"}
  derived: {type: derive, input: hits, columns: {m: minute(event_time)}}
  totals: {type: aggregate, input: derived, group_by: [user_id, m, search_phrase], columns: {n: count(*)}}
  sorted: {type: sort, input: totals, by: [n desc, user_id, m, search_phrase]}
  top: {type: limit, input: sorted, count: 10}
  written: {type: write_parquet, input: top, path: "${out}"}
