x-sql: |
  with recursive rounds(round, x) as (select 0, amount from recent union all select round + 1, x / 2 + sqrt(x) from rounds where round < 10)
  select sum(x) s from rounds where round = 10
params: {data: ../../data/held-out-large, out: ../../data/result.parquet}
operators:
  recent: {type: read_parquet, path: "${data}/recent.parquet"}
  seeds: {type: derive, input: recent, columns: {x: amount}}
  picked: {type: select, input: seeds, columns: x}
  current: {type: loop_start, input: picked}
  next: {type: derive, input: current, columns: {x: x / 2 + sqrt(x)}}
  last: {type: loop_end, input: next, start: current, iterations: 10}
  totals: {type: aggregate, input: last, columns: {s: sum(x)}}
  written: {type: write_parquet, input: totals, path: "${out}"}
