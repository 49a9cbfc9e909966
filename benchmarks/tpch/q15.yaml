# TPC-H query 15: the suppliers with the highest revenue in a quarter.
name: tpch-q15
params:
  data: ../data/tpch-sf1
operators:
  lineitem:
    type: read_parquet
    path: ${data}/lineitem.parquet
  supplier:
    type: read_parquet
    path: ${data}/supplier.parquet
  shipped:
    type: filter
    input: lineitem
    where: l_shipdate >= date '1996-01-01' and l_shipdate < date '1996-04-01'
  revenue:
    type: aggregate
    input: shipped
    group_by: [l_suppkey]
    columns:
      total_revenue: sum(l_extendedprice * (1 - l_discount))
  with_revenue:
    type: join
    left: supplier
    right: revenue
    keys: {s_suppkey: l_suppkey}
  highest:
    type: aggregate
    input: revenue
    columns:
      total_revenue: max(total_revenue)
  leaders:
    type: join
    kind: semi
    left: with_revenue
    right: highest
    keys: {total_revenue: total_revenue}
  arranged:
    type: select
    input: leaders
    columns: [s_suppkey, s_name, s_address, s_phone, total_revenue]
  result:
    type: sort
    input: arranged
    by: [s_suppkey]
