# Each of some numbers lies in one of a tenth as many ranges.
params: {numbers: 10000, ranges: 1000}
operators:
  numbers: {type: range, count: $numbers}
  ids: {type: range, count: $ranges}
  bounds: {type: derive, input: ids, columns: {low: i * 10, high: i * 10 + 9}}
  ranges: {type: select, input: bounds, drop: i}
  placed: {type: join, left: numbers, right: ranges, where: i between low and high}
  result: {type: aggregate, input: placed, columns: {rows: count(*), total: sum(i)}}
