x-sql: |
  select sum(sqrt(amount) * ln(amount + 1)) a, sum(abs(sin(amount)) + pow(amount, 0.3)) b, sum(round(amount, 1) + floor(amount / 7)) c from
  events
params: {data: ../../data/wide-large, out: ../../data/result.parquet}
operators:
  events: {type: read_parquet, path: "${data}/events.parquet"}
  totals:
    type: aggregate
    input: events
    columns:
      a: sum(sqrt(amount) * ln(amount + 1))
      b: sum(abs(sin(amount)) + pow(amount, 0.3))
      c: sum(round(amount, 1) + floor(amount / 7))
  written: {type: write_parquet, input: totals, path: "${out}"}
