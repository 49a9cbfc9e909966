# TPC-H query 15: the suppliers with the highest revenue in a quarter.
name: tpch-q15
params:
  data: ../data/tpch-sf1
operators:
  lineitem:
    type: read_parquet
    path: ${data}/lineitem.parquet
    columns: [l_suppkey, l_extendedprice, l_discount, l_shipdate]
  shipped:
    type: filter
    input: lineitem
    where: l_shipdate >= date '1996-01-01' and l_shipdate < date '1996-04-01'
  revenues:
    type: aggregate
    input: shipped
    group_by: [l_suppkey]
    columns:
      total_revenue: sum(l_extendedprice * (1 - l_discount))
  highest:
    type: aggregate
    input: revenues
    columns:
      total_revenue: max(total_revenue)
  leaders:
    type: join
    kind: semi
    left: revenues
    right: highest
    keys: [total_revenue]
  supplier:
    type: read_parquet
    path: ${data}/supplier.parquet
    columns: [s_suppkey, s_name, s_address, s_phone]
  named:
    type: join
    left: supplier
    right: leaders
    keys: {s_suppkey: l_suppkey}
  arranged:
    type: select
    input: named
    columns: [s_suppkey, s_name, s_address, s_phone, total_revenue]
  result:
    type: sort
    input: arranged
    by: [s_suppkey]
