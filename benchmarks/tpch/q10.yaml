# TPC-H query 10: the twenty customers whose returns from a quarter's orders lost the most revenue.
name: tpch-q10
params:
  data: ../data/tpch-sf1
operators:
  orders:
    type: read_parquet
    path: ${data}/orders.parquet
    columns: [o_orderkey, o_custkey, o_orderdate]
  placed:
    type: filter
    input: orders
    where: o_orderdate >= date '1993-10-01' and o_orderdate < date '1994-01-01'
  buyers:
    type: select
    input: placed
    columns: [o_orderkey, o_custkey]
  lineitem:
    type: read_parquet
    path: ${data}/lineitem.parquet
    columns: [l_orderkey, l_extendedprice, l_discount, l_returnflag]
  returned:
    type: filter
    input: lineitem
    where: l_returnflag = 'R'
  returns:
    type: join
    left: returned
    right: buyers
    keys: {l_orderkey: o_orderkey}
  losses:
    type: aggregate
    input: returns
    group_by: [o_custkey]
    columns:
      revenue: sum(l_extendedprice * (1 - l_discount))
  customer:
    type: read_parquet
    path: ${data}/customer.parquet
    columns: [c_custkey, c_name, c_address, c_nationkey, c_phone, c_acctbal, c_comment]
  customers:
    type: join
    left: customer
    right: losses
    keys: {c_custkey: o_custkey}
  nation:
    type: read_parquet
    path: ${data}/nation.parquet
    columns: [n_nationkey, n_name]
  located:
    type: join
    left: customers
    right: nation
    keys: {c_nationkey: n_nationkey}
  arranged:
    type: select
    input: located
    columns: [c_custkey, c_name, revenue, c_acctbal, n_name, c_address, c_phone, c_comment]
  ranked:
    type: sort
    input: arranged
    by: [revenue desc, c_custkey]
  result:
    type: limit
    input: ranked
    count: 20
