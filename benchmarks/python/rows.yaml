# Makes the file that both sides of the comparison start from.
params: {rows: rows.arrow}
operators:
  ids: {type: range, count: 10_000_000}
  orders:
    type: derive
    input: ids
    columns:
      price: cast(i * 48271 % 99991 as double) / 100
      day: date '2026-01-01' + i % 365
      customer: "'customer ' || cast(i * 16807 % 100003 as text)"
  named: {type: select, input: orders, rename: {i: id}}
  file: {type: write_arrow, input: named, path: $rows}
  result:
    type: aggregate
    input: named
    columns: {rows: count(*), total: sum(id)}
