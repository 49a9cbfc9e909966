x-sql: |
  from reviews order by body, id
x-ordered: true
params: {data: ../../data/held-out-large, out: ../../data/result.parquet}
operators:
  reviews: {type: read_parquet, path: "${data}/reviews.parquet"}
  sorted: {type: sort, input: reviews, by: [body, id]}
  written: {type: write_parquet, input: sorted, path: "${out}"}
