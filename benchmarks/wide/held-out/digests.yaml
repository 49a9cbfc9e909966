x-sql: |
  select kind, min(md5(url)) a, max(sha256(sku)) b, max(to_base64(encode(url))) c from recent group by all
params: {data: ../../data/held-out-large, out: ../../data/result.parquet}
operators:
  recent: {type: read_parquet, path: "${data}/recent.parquet"}
  totals: {type: aggregate, input: recent, group_by: kind, columns: {a: min(md5(url)), b: max(sha256(sku)), c: max(to_base64(encode(url)))}}
  written: {type: write_parquet, input: totals, path: "${out}"}
