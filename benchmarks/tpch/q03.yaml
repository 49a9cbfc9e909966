# TPC-H query 3: the ten unshipped orders of one market segment that are worth the most.
name: tpch-q03
params:
  data: ../data/tpch-sf1
operators:
  customer:
    type: read_parquet
    path: ${data}/customer.parquet
    columns: [c_custkey, c_mktsegment]
  orders:
    type: read_parquet
    path: ${data}/orders.parquet
    columns: [o_orderkey, o_custkey, o_orderdate, o_shippriority]
  lineitem:
    type: read_parquet
    path: ${data}/lineitem.parquet
    columns: [l_orderkey, l_extendedprice, l_discount, l_shipdate]
  builders:
    type: filter
    input: customer
    where: c_mktsegment = 'BUILDING'
  builder_keys:
    type: select
    input: builders
    columns: [c_custkey]
  placed:
    type: filter
    input: orders
    where: o_orderdate < date '1995-03-15'
  unshipped:
    type: filter
    input: lineitem
    where: l_shipdate > date '1995-03-15'
  builders_orders:
    type: join
    kind: semi
    left: placed
    right: builder_keys
    keys: {o_custkey: c_custkey}
  order_details:
    type: select
    input: builders_orders
    columns: [o_orderkey, o_orderdate, o_shippriority]
  open_lines:
    type: join
    left: unshipped
    right: order_details
    keys: {l_orderkey: o_orderkey}
  by_order:
    type: aggregate
    input: open_lines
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
