x-sql: |
  select lang, avg(r) r, max(d) d, avg(p) p from (select lang, rank() over w r, dense_rank() over w d, percent_rank() over w p from hits
  window w as (partition by country order by response_ms)) group by all
x-polars: |
  hits.select("lang", r=col("response_ms").rank("min").over("country"), d=col("response_ms").rank("dense").over("country"), n=pl.len().over("country"))
  .group_by("lang").agg(col("r").mean(), col("d").max(), p=((col("r") - 1) / (col("n") - 1)).fill_nan(0).mean())
params: {data: ../../data/wide-large, out: ../../data/result.parquet}
operators:
  hits: {type: read_parquet, path: "${data}/hits.parquet"}
  ranked: {type: window, input: hits, partition_by: country, order_by: response_ms, columns: {r: rank(), d: dense_rank(), p: percent_rank()}}
  totals: {type: aggregate, input: ranked, group_by: lang, columns: {r: avg(r), d: max(d), p: avg(p)}}
  written: {type: write_parquet, input: totals, path: "${out}"}
