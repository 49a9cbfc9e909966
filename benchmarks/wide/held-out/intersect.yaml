x-sql: |
  select visitor from events where region < 20 intersect select visitor from events where region >= 80
params: {data: ../../data/held-out-large, out: ../../data/result.parquet}
operators:
  events: {type: read_parquet, path: "${data}/events.parquet"}
  near: {type: filter, input: events, where: region < 20}
  near_keys: {type: select, input: near, columns: [visitor]}
  far: {type: filter, input: events, where: region >= 80}
  far_keys: {type: select, input: far, columns: [visitor]}
  compared: {type: intersect, left: near_keys, right: far_keys}
  written: {type: write_parquet, input: compared, path: "${out}"}
