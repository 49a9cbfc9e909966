# Groups by 2 GB of keys.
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
  groups: {type: aggregate, input: orders, group_by: [key, note], columns: {number: min(i)}}
  result: {type: aggregate, input: groups, columns: {rows: count(note), total: sum(number)}}
