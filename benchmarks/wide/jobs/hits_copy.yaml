x-sql: |
  from hits where is_refresh or is_link
x-ordered: true
params: {data: ../../data/wide-large, out: ../../data/result.parquet}
operators:
  hits: {type: read_parquet, path: "${data}/hits.parquet"}
  kept: {type: filter, input: hits, where: is_refresh or is_link}
  written: {type: write_parquet, input: kept, path: "${out}"}
