x-sql: |
  select sku, qty from events where region < 20 except select sku, qty from events where region >= 80
params: {data: ../../data/wide-large, out: ../../data/result.parquet}
operators:
  events: {type: read_parquet, path: "${data}/events.parquet"}
  near: {type: filter, input: events, where: region < 20}
  near_keys: {type: select, input: near, columns: [sku, qty]}
  far: {type: filter, input: events, where: region >= 80}
  far_keys: {type: select, input: far, columns: [sku, qty]}
  compared: {type: except, left: near_keys, right: far_keys}
  written: {type: write_parquet, input: compared, path: "${out}"}
