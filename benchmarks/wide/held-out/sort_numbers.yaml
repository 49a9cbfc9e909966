x-sql: |
  select watch_id, age, score from hits order by age desc nulls first, score, watch_id
x-ordered: true
params: {data: ../../data/held-out-large, out: ../../data/result.parquet}
operators:
  hits: {type: read_parquet, path: "${data}/hits.parquet"}
  sorted: {type: sort, input: hits, by: [age desc nulls first, score, watch_id]}
  picked: {type: select, input: sorted, columns: [watch_id, age, score]}
  written: {type: write_parquet, input: picked, path: "${out}"}
