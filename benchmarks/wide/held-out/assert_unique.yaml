x-sql: |
  select if(count(distinct id) = count(*) and bool_and(paid >= 0), sum(paid), error('a rule is broken')) s from paid
params: {data: ../../data/held-out-large, out: ../../data/result.parquet}
operators:
  paid: {type: read_parquet, path: "${data}/paid.parquet"}
  checked: {type: assert, input: paid, unique: id, where: paid >= 0}
  totals: {type: aggregate, input: checked, columns: {s: sum(paid)}}
  written: {type: write_parquet, input: totals, path: "${out}"}
