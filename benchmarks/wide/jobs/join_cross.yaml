x-sql: |
  select plan, region, sum(amount * rate) s from events, (values ('low', 0.9e0), ('mid', 1e0), ('high', 1.2e0)) t(plan, rate) group by all
params: {data: ../../data/wide-large, out: ../../data/result.parquet}
operators:
  events: {type: read_parquet, path: "${data}/events.parquet"}
  plans: {type: values, columns: {plan: text, rate: double}, rows: [[low, 0.9], [mid, 1], [high, 1.2]]}
  paired: {type: join, left: events, right: plans, kind: cross}
  totals: {type: aggregate, input: paired, group_by: [plan, region], columns: {s: sum(amount * rate)}}
  written: {type: write_parquet, input: totals, path: "${out}"}
