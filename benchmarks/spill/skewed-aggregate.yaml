# Counts 2 GB of distinct values, and finds a median, in one group.
params: {rows: 20_000_000}
operators:
  numbers: {type: range, count: $rows}
  orders:
    description: Rows of 100 bytes. Each key from 0 is there once, in a shuffled order.
    type: derive
    input: numbers
    columns:
      key: i * 48271 % $rows
      note: "'a remark that is long enough to bring each row to one hundred bytes: ' || (key + 10000000000)"
  result: {type: aggregate, input: orders, columns: {rows: count(distinct note), total: "cast(median(key) * count(*) as int)"}}
