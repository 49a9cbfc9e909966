# TPC-H query 13: how many customers placed no order, one order, two and so on, leaving out special requests.
name: tpch-q13
params:
  data: ../data/tpch-sf1
operators:
  orders:
    type: read_parquet
    path: ${data}/orders.parquet
    columns: [o_custkey, o_comment]
  ordinary:
    type: filter
    input: orders
    where: o_comment not like '%special%requests%'
  by_customer:
    type: aggregate
    input: ordinary
    group_by: [o_custkey]
    columns:
      placed: count(*)
  customer:
    type: read_parquet
    path: ${data}/customer.parquet
    columns: [c_custkey]
  customers:
    type: join
    kind: left
    left: customer
    right: by_customer
    keys: {c_custkey: o_custkey}
  counted:
    type: derive
    input: customers
    columns:
      c_count: coalesce(placed, 0)
  distribution:
    type: aggregate
    input: counted
    group_by: [c_count]
    columns:
      custdist: count(*)
  result:
    type: sort
    input: distribution
    by: [custdist desc, c_count desc]
