# Joins with 2 GB on the right. The keys lie far apart: close ones are looked up in an array, which a tenth of the rows
# would get and all of them would not.
params: {rows: 20_000_000}
operators:
  numbers: {type: range, count: $rows}
  orders:
    description: Rows of 100 bytes. Each key is there once, in a shuffled order.
    type: derive
    input: numbers
    columns:
      key: i * 48271 % $rows * 1009
      note: "'a remark that is long enough to bring each row to one hundred bytes: ' || (key + 10000000000)"
  wanted: {type: derive, input: numbers, columns: {i: i * 1009}}
  joined: {type: join, left: wanted, right: orders, keys: {i: key}, suffix: _order}
  result: {type: aggregate, input: joined, columns: {rows: count(note), total: sum(i_order) filter (where key = i)}}
