# Connected components. Each node takes the least label among its neighbours, until none changes.
name: components
params: {edges: edges.csv}
operators:
  edges:    {type: read_csv, path: $edges, columns: [a, b]}
  reversed: {type: select, input: edges, rename: {a: b, b: a}}
  links:    {type: union, inputs: [edges, reversed]}
  nodes:    {type: aggregate, input: links, group_by: a, columns: {component: a}}

  labels:   {type: loop_start, input: nodes}
  offers:   {type: join, left: labels, right: links, keys: a}
  best:     {type: aggregate, input: offers, group_by: b, columns: {offer: min(component)}}
  compared: {type: join, left: labels, right: best, keys: {a: b}}
  next:
    type: derive
    input: compared
    columns:
      changed: offer < component
      component: least(component, offer)
  settled:  {type: loop_end, input: next, start: labels, until: count(*) filter (where changed) = 0, max_iterations: 1000}

  members:  {type: aggregate, input: settled, group_by: component, columns: {size: count(*), nodes: list(a order by a)}}
  result:   {type: sort, input: members, by: [size desc, component]}
