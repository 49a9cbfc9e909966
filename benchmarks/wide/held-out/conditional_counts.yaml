x-sql: |
  select event_date, lang, count(*) filter (where status >= 400) failed, sum(price) filter (where is_mobile) mobile, bool_or(is_download)
  downloads, bool_and(dns_ms < 1990) quick from hits group by all
params: {data: ../../data/held-out-large, out: ../../data/result.parquet}
operators:
  hits: {type: read_parquet, path: "${data}/hits.parquet"}
  totals:
    type: aggregate
    input: hits
    group_by: [event_date, lang]
    columns:
      failed: count(*) filter (where status >= 400)
      mobile: sum(price) filter (where is_mobile)
      downloads: bool_or(is_download)
      quick: bool_and(dns_ms < 1990)
  written: {type: write_parquet, input: totals, path: "${out}"}
