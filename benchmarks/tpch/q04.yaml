# TPC-H query 4: how many of a quarter's orders had a line that arrived late, by priority.
name: tpch-q04
params:
  data: ../data/tpch-sf1
operators:
  orders:
    type: read_parquet
    path: ${data}/orders.parquet
    columns: [o_orderkey, o_orderdate, o_orderpriority]
  placed:
    type: filter
    input: orders
    where: o_orderdate >= date '1993-07-01' and o_orderdate < date '1993-10-01'
  priorities:
    type: select
    input: placed
    columns: [o_orderkey, o_orderpriority]
  lineitem:
    type: read_parquet
    path: ${data}/lineitem.parquet
    columns: [l_orderkey, l_commitdate, l_receiptdate]
  late:
    type: filter
    input: lineitem
    where: l_commitdate < l_receiptdate
  late_lines:
    type: join
    left: late
    right: priorities
    keys: {l_orderkey: o_orderkey}
  counts:
    type: aggregate
    input: late_lines
    group_by: [o_orderpriority]
    columns:
      order_count: count(distinct o_orderkey)
  result:
    type: sort
    input: counts
    by: [o_orderpriority]
