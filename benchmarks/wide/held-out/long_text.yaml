x-sql: |
  select stars, sum(length(trim(body)))::bigint letters, count_if(contains(lower(body), 'turba'))::bigint mentions,
  count_if(regexp_matches(body, 'san[a-z]+ dor'))::bigint matches, max(right(body, 20)) ending from reviews group by all
params: {data: ../../data/held-out-large, out: ../../data/result.parquet}
operators:
  reviews: {type: read_parquet, path: "${data}/reviews.parquet"}
  totals:
    type: aggregate
    input: reviews
    group_by: stars
    columns:
      letters: sum(length(trim(body)))
      mentions: count_if(contains(lower(body), 'turba'))
      matches: count_if(regexp_matches(body, 'san[a-z]+ dor'))
      ending: max(right(body, 20))
  written: {type: write_parquet, input: totals, path: "${out}"}
