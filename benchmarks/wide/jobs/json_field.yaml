x-sql: |
  select count(distinct json_extract_string(doc, '$.shop')) n from docs
x-polars: |
  docs.select(n=col("doc").str.json_path_match("$.shop").n_unique())
params: {data: ../../data/wide-large, out: ../../data/result.parquet}
operators:
  docs: {type: read_parquet, path: "${data}/docs.parquet"}
  totals: {type: aggregate, input: docs, columns: {n: "count(distinct json_extract_string(doc, '$.shop'))"}}
  written: {type: write_parquet, input: totals, path: "${out}"}
