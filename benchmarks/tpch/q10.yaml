# TPC-H query 10: the twenty customers whose returns from a quarter's orders lost the most revenue.
name: tpch-q10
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
  nation:
    type: read_parquet
    path: ${data}/nation.parquet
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
  with_nation:
    type: join
    left: with_lines
    right: nation
    keys: {c_nationkey: n_nationkey}
  returned:
    type: filter
    input: with_nation
    where: >-
      o_orderdate >= date '1993-10-01'
      and o_orderdate < date '1994-01-01'
      and l_returnflag = 'R'
  losses:
    type: aggregate
    input: returned
    group_by: [c_custkey, c_name, c_acctbal, c_phone, n_name, c_address, c_comment]
    columns:
      revenue: sum(l_extendedprice * (1 - l_discount))
  arranged:
    type: select
    input: losses
    columns: [c_custkey, c_name, revenue, c_acctbal, n_name, c_address, c_phone, c_comment]
  ranked:
    type: sort
    input: arranged
    by: [revenue desc, c_custkey]
  result:
    type: limit
    input: ranked
    count: 20
