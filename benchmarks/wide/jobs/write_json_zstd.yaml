x-sql: |
  from recent
x-copy: format json
x-ordered: true
params: {data: ../../data/wide-large, out: ../../data/result.jsonl.zst}
operators:
  recent: {type: read_parquet, path: "${data}/recent.parquet"}
  written: {type: write_json, input: recent, path: "${out}"}
