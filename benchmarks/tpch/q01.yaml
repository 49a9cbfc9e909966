# TPC-H query 1: totals of what has shipped, by return flag and line status.
name: tpch-q01
params:
  data: ../data/tpch-sf1
operators:
  lineitem:
    type: read_parquet
    path: ${data}/lineitem.parquet
  shipped:
    type: filter
    input: lineitem
    where: l_shipdate <= date '1998-12-01' - interval 90 day
  totals:
    type: aggregate
    input: shipped
    group_by: [l_returnflag, l_linestatus]
    columns:
      sum_qty: sum(l_quantity)
      sum_base_price: sum(l_extendedprice)
      sum_disc_price: sum(l_extendedprice * (1 - l_discount))
      sum_charge: sum(l_extendedprice * (1 - l_discount) * (1 + l_tax))
      avg_qty: avg(l_quantity)
      avg_price: avg(l_extendedprice)
      avg_disc: avg(l_discount)
      count_order: count(*)
  result:
    type: sort
    input: totals
    by: [l_returnflag, l_linestatus]
