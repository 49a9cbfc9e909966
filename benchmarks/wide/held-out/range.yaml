x-sql: |
  select i % 1000 k, sum(i * 7 // 3)::bigint s from range(2000000) t(i) group by all
params: {data: ../../data/held-out-large, out: ../../data/result.parquet}
operators:
  numbers: {type: range, count: 2000000}
  keyed: {type: derive, input: numbers, columns: {k: i % 1000}}
  totals: {type: aggregate, input: keyed, group_by: k, columns: {s: sum(i * 7 // 3)}}
  written: {type: write_parquet, input: totals, path: "${out}"}
