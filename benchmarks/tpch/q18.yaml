# TPC-H query 18: the hundred dearest orders of more than 300 items, and who placed them.
name: tpch-q18
params:
  data: ../data/tpch-sf1
operators:
  lineitem:
    type: read_parquet
    path: ${data}/lineitem.parquet
    columns: [l_orderkey, l_quantity]
  sizes:
    type: aggregate
    input: lineitem
    group_by: [l_orderkey]
    columns:
      quantity: sum(l_quantity)
  large:
    type: filter
    input: sizes
    where: quantity > 300
  orders:
    type: read_parquet
    path: ${data}/orders.parquet
    columns: [o_orderkey, o_custkey, o_totalprice, o_orderdate]
  large_orders:
    type: join
    left: orders
    right: large
    keys: {o_orderkey: l_orderkey}
  order_details:
    type: select
    input: large_orders
    columns: [o_orderkey, o_custkey, o_orderdate, o_totalprice, quantity]
  customer:
    type: read_parquet
    path: ${data}/customer.parquet
    columns: [c_custkey, c_name]
  named:
    type: join
    left: customer
    right: order_details
    keys: {c_custkey: o_custkey}
  arranged:
    type: select
    input: named
    columns: [c_name, c_custkey, o_orderkey, o_orderdate, o_totalprice, quantity]
  ranked:
    type: sort
    input: arranged
    by: [o_totalprice desc, o_orderdate, o_orderkey]
  result:
    type: limit
    input: ranked
    count: 100
