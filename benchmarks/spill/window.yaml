# Ranks and totals 2 GB of rows in one partition.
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
  ranked: {type: window, input: orders, order_by: key, columns: {rank: rank(), running: sum(key)}}
  right: {type: assert, input: ranked, where: rank = key + 1 and running = key * (key + 1) // 2}
  result: {type: aggregate, input: right, columns: {rows: count(note), total: sum(key)}}
