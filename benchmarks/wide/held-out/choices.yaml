x-sql: |
  select case when campaign is not null then campaign when lang in ('de', 'fr', 'es') then 'europe' when is_mobile then phone_model else
  'other' end channel, count(*) n, avg(greatest(dns_ms, connect_ms, coalesce(load_ms, 0))) slowest, count(nullif(ad_engine, 0)) ads from hits
  group by all
params: {data: ../../data/held-out-large, out: ../../data/result.parquet}
operators:
  hits: {type: read_parquet, path: "${data}/hits.parquet"}
  derived:
    type: derive
    input: hits
    columns:
      channel: case when campaign is not null then campaign when lang in ('de', 'fr', 'es') then 'europe' when is_mobile then phone_model else 'other' end
  totals:
    type: aggregate
    input: derived
    group_by: channel
    columns:
      n: count(*)
      slowest: avg(greatest(dns_ms, connect_ms, coalesce(load_ms, 0)))
      ads: count(nullif(ad_engine, 0))
  written: {type: write_parquet, input: totals, path: "${out}"}
