x-sql: |
  select lang, avg(r) r, max(d) d, avg(p) p from (select lang, rank() over w r, dense_rank() over w d, percent_rank() over w p from hits
  window w as (partition by country order by response_ms)) group by all
params: {data: ../../data/wide-large, out: ../../data/result.parquet}
operators:
  hits: {type: read_parquet, path: "${data}/hits.parquet"}
  ranked: {type: window, input: hits, partition_by: country, order_by: response_ms, columns: {r: rank(), d: dense_rank(), p: percent_rank()}}
  totals: {type: aggregate, input: ranked, group_by: lang, columns: {r: avg(r), d: max(d), p: avg(p)}}
  written: {type: write_parquet, input: totals, path: "${out}"}
