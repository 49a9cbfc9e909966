x-sql: |
  from hits where url like '%q=ka%' order by event_time, watch_id limit 10
x-ordered: true
params: {data: ../../data/held-out-large, out: ../../data/result.parquet}
operators:
  hits: {type: read_parquet, path: "${data}/hits.parquet"}
  found: {type: filter, input: hits, where: url like '%q=ka%'}
  sorted: {type: sort, input: found, by: [event_time, watch_id]}
  top: {type: limit, input: sorted, count: 10}
  written: {type: write_parquet, input: top, path: "${out}"}
