# TPC-H query 13: how many customers placed no order, one order, two and so on, leaving out special requests.
name: tpch-q13
params:
  data: ../data/tpch-sf1
operators:
  customer:
    type: read_parquet
    path: ${data}/customer.parquet
  orders:
    type: read_parquet
    path: ${data}/orders.parquet
  with_orders:
    type: join
    kind: left
    left: customer
    right: orders
    keys: {c_custkey: o_custkey}
    where: o_comment not like '%special%requests%'
  by_customer:
    type: aggregate
    input: with_orders
    group_by: [c_custkey]
    columns:
      c_count: count(o_orderkey)
  distribution:
    type: aggregate
    input: by_customer
    group_by: [c_count]
    columns:
      custdist: count(*)
  result:
    type: sort
    input: distribution
    by: [custdist desc, c_count desc]
