x-sql: |
  select regexp_replace(url, '^https?://(?:www\.)?([^/]+)/.*$', '\1') host, count(*) n from events group by all
x-polars: |
  events.group_by(host=col("url").str.replace(r"^https?://(?:www\.)?([^/]+)/.*$", "$1")).agg(n=pl.len())
params: {data: ../../data/wide-large, out: ../../data/result.parquet}
operators:
  events: {type: read_parquet, path: "${data}/events.parquet"}
  hosts: {type: derive, input: events, columns: {host: "regexp_replace(url, '^https?://(?:www\\.)?([^/]+)/.*$', '\\1')"}}
  totals: {type: aggregate, input: hosts, group_by: host, columns: {n: count(*)}}
  written: {type: write_parquet, input: totals, path: "${out}"}
