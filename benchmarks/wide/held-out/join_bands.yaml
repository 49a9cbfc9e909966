x-sql: |
  select band, count(*) n from recent join bands on amount >= low and amount < high group by all
params: {data: ../../data/held-out-large, out: ../../data/result.parquet}
operators:
  recent: {type: read_parquet, path: "${data}/recent.parquet"}
  bands: {type: read_parquet, path: "${data}/bands.parquet"}
  placed: {type: join, left: recent, right: bands, where: amount >= low and amount < high}
  totals: {type: aggregate, input: placed, group_by: band, columns: {n: count(*)}}
  written: {type: write_parquet, input: totals, path: "${out}"}
