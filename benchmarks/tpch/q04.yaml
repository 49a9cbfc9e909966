# TPC-H query 4: how many of a quarter's orders had a line that arrived late, by priority.
name: tpch-q04
params:
  data: ../data/tpch-sf1
operators:
  orders:
    type: read_parquet
    path: ${data}/orders.parquet
  lineitem:
    type: read_parquet
    path: ${data}/lineitem.parquet
  placed:
    type: filter
    input: orders
    where: o_orderdate >= date '1993-07-01' and o_orderdate < date '1993-10-01'
  late:
    type: join
    kind: semi
    left: placed
    right: lineitem
    keys: {o_orderkey: l_orderkey}
    where: l_commitdate < l_receiptdate
  counts:
    type: aggregate
    input: late
    group_by: [o_orderpriority]
    columns:
      order_count: count(*)
  result:
    type: sort
    input: counts
    by: [o_orderpriority]
