# Ten rows go round until a condition over them holds.
name: loop
params: {rounds: 1000}
operators:
  ten:    {type: range, count: 10}
  start:  {type: loop_start, input: ten}
  next:   {type: derive, input: start, columns: {i: i + 1}}
  end:    {type: loop_end, input: next, start: start, until: min(i) >= $rounds, max_iterations: $rounds}
  result: {type: aggregate, input: end, columns: {rows: count(*), total: sum(i)}}
