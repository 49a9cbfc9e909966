# Keeps the first of each note in 2 GB of rows.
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
  first: {type: distinct, input: orders, columns: note}
  result: {type: aggregate, input: first, columns: {rows: count(note), total: sum(key)}}
