# 100 million rows, 800 MB as integers, pass through without being held.
name: stream
operators:
  numbers:
    type: range
    count: 100000000
  even:
    type: filter
    input: numbers
    where: i % 2 = 0
  result:
    type: aggregate
    input: even
    columns:
      evens: count(*)
      total: sum(i)
