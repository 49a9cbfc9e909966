x-sql: |
  from read_csv('${data}/hits.csv', allow_quoted_nulls = false)
x-ordered: true
params: {data: ../../data/wide-large, out: ../../data/result.parquet}
operators:
  hits: {type: read_csv, path: "${data}/hits.csv"}
  written: {type: write_parquet, input: hits, path: "${out}"}
