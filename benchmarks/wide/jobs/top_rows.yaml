x-sql: |
  from events order by amount desc, id limit 10
x-ordered: true
params: {data: ../../data/wide-large, out: ../../data/result.parquet}
operators:
  events: {type: read_parquet, path: "${data}/events.parquet"}
  sorted: {type: sort, input: events, by: [amount desc, id]}
  top: {type: limit, input: sorted, count: 10}
  written: {type: write_parquet, input: top, path: "${out}"}
