# Stores a million rows of eleven columns, for the ways of reading a result.
name: events
params: {data: ../data/wide-large}
operators:
  result: {type: read_parquet, path: "${data}/plain.parquet"}
