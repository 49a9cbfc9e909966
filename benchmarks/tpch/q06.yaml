# TPC-H query 6: the revenue that a year's discounts on small quantities gave away.
name: tpch-q06
params:
  data: ../data/tpch-sf1
operators:
  lineitem:
    type: read_parquet
    path: ${data}/lineitem.parquet
  discounted:
    type: filter
    input: lineitem
    where: >-
      l_shipdate >= date '1994-01-01' and l_shipdate < date '1995-01-01'
      and l_discount between 0.05 and 0.07
      and l_quantity < 24
  result:
    type: aggregate
    input: discounted
    columns:
      revenue: sum(l_extendedprice * l_discount)
