# Never ends. One branch keeps every core and every link between the nodes busy. In the other, all queues above the slow step are full.
name: load
params: {early: 0, late: 0}
operators:
  many:    {type: range, count: 1_000_000_000_000_000}
  keyed:   {type: derive, input: many, columns: {key: md5((i % 200000)::text)}}
  grouped: {type: aggregate, input: keyed, group_by: key, columns: {n: count(*)}}

  rows:   {type: range, count: 1_000_000_000_000_000}
  early:  {type: derive, input: rows, columns: {i: i + $early}}
  slow:   {type: throttle, input: early, rows_per_second: 200_000}
  late:   {type: derive, input: slow, columns: {i: i + $late}}
  result: {type: aggregate, input: late, columns: {last: max(i)}}
