# TPC-H query 3: the ten unshipped orders of one market segment that are worth the most.
name: tpch-q03
params:
  data: ../data/tpch-sf1
operators:
  customer:
    type: read_parquet
    path: ${data}/customer.parquet
  orders:
    type: read_parquet
    path: ${data}/orders.parquet
  lineitem:
    type: read_parquet
    path: ${data}/lineitem.parquet
  with_orders:
    type: join
    left: customer
    right: orders
    keys: {c_custkey: o_custkey}
  with_lines:
    type: join
    left: with_orders
    right: lineitem
    keys: {o_orderkey: l_orderkey}
  chosen:
    type: filter
    input: with_lines
    where: >-
      c_mktsegment = 'BUILDING'
      and o_orderdate < date '1995-03-15'
      and l_shipdate > date '1995-03-15'
  by_order:
    type: aggregate
    input: chosen
    group_by: [l_orderkey, o_orderdate, o_shippriority]
    columns:
      revenue: sum(l_extendedprice * (1 - l_discount))
  arranged:
    type: select
    input: by_order
    columns: [l_orderkey, revenue, o_orderdate, o_shippriority]
  ranked:
    type: sort
    input: arranged
    by: [revenue desc, o_orderdate, l_orderkey]
  result:
    type: limit
    input: ranked
    count: 10
