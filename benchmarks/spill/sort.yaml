# Sorts 2 GB. A sample goes by position, so that of the sorted keys must be that of the numbers.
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
  sorted: {type: sort, input: orders, by: key}
  drawn: {type: sample, input: sorted, fraction: 0.01}
  expected: {type: sample, input: numbers, fraction: 0.01}
  compared: {type: join, kind: full, left: drawn, right: expected, keys: {key: i}, suffix: _expected}
  in_order: {type: assert, input: compared, where: key = i_expected and note like '%' || (key + 10000000000)}
  checked: {type: limit, input: in_order, count: 0}
  both: {type: union, inputs: [sorted, checked]}
  result: {type: aggregate, input: both, columns: {rows: count(*), total: sum(key)}}
