# A source on each of two nodes could make its half of 1.3 GB in a moment. The one consumer takes four seconds, so the
# other node's half must wait for it across the network. The result needs every column, so none is pruned.
name: slow-consumer
operators:
  numbers:
    type: range
    count: 40000000
  wide:
    type: derive
    input: numbers
    columns: {a: i + 1, b: i + 2, c: i + 3}
  slow:
    type: throttle
    input: wide
    rows_per_second: 10000000
  result:
    type: aggregate
    input: slow
    columns:
      rows: count(*)
      total: sum(i + a + b + c)
