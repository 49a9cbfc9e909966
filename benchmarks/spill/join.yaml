# Joins with 2 GB on the right.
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
  joined: {type: join, left: numbers, right: orders, keys: {i: key}, suffix: _order}
  result: {type: aggregate, input: joined, columns: {rows: count(note), total: sum(i_order) filter (where key = i)}}
