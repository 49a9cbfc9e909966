# TPC-H query 18: the hundred dearest orders of more than 300 items, and who placed them.
name: tpch-q18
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
  sizes:
    type: aggregate
    input: lineitem
    group_by: [l_orderkey]
    columns:
      items: sum(l_quantity)
  large:
    type: filter
    input: sizes
    where: items > 300
  large_lines:
    type: join
    kind: semi
    left: with_lines
    right: large
    keys: {o_orderkey: l_orderkey}
  totals:
    type: aggregate
    input: large_lines
    group_by: [c_name, c_custkey, o_orderkey, o_orderdate, o_totalprice]
    columns:
      quantity: sum(l_quantity)
  ranked:
    type: sort
    input: totals
    by: [o_totalprice desc, o_orderdate, o_orderkey]
  result:
    type: limit
    input: ranked
    count: 100
