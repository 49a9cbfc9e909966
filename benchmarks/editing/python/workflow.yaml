# Where orders' comments sound like complaints, by a slow fuzzy match in Python.
name: python
params:
  data: ../../data/tpch-sf1
operators:
  orders:
    type: read_parquet
    path: ${data}/orders.parquet
    columns: [o_custkey, o_orderdate, o_totalprice, o_comment]
  customer:
    type: read_parquet
    path: ${data}/customer.parquet
    columns: [c_custkey, c_nationkey, c_mktsegment]
  placed:
    type: filter
    input: orders
    where: o_orderdate between date '1997-03-01' and date '1997-03-21'
  scored:
    type: python
    input: placed
    file: score.py
    function: score
    adds: {score: int}
  flagged:
    type: filter
    input: scored
    where: score >= 40
  located:
    type: join
    left: flagged
    right: customer
    keys: {o_custkey: c_custkey}
  totals:
    type: aggregate
    input: located
    group_by: [c_nationkey, c_mktsegment]
    columns:
      complaints: count(*)
      at_stake: sum(o_totalprice)
  rates:
    type: derive
    input: totals
    columns:
      per_order: at_stake / complaints
  ranked:
    type: sort
    input: rates
    by: [c_nationkey, c_mktsegment]
  result:
    type: limit
    input: ranked
    count: 5
