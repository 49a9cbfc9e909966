# The rows that reach a pyarrow table.
params: {count: 10_000_000}
operators:
  ids: {type: range, count: $count}
  result:
    type: derive
    input: ids
    columns:
      price: cast(i * 48271 % 99991 as double) / 100
      day: date '2026-01-01' + i % 365
      customer: "'customer ' || cast(i * 16807 % 100003 as text)"
