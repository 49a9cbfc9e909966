# Little work, so that the catalog's share of an unchanged run is as large as it can be.
name: small
operators:
  numbers: {type: range, count: 1000, save: true}
  evens: {type: filter, input: numbers, where: i % 2 = 0}
  result: {type: aggregate, input: evens, columns: {evens: count(*), total: sum(i)}}
