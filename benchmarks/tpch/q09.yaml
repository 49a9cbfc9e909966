# TPC-H query 9: the profit on green parts, by the supplier's nation and the year of the order.
name: tpch-q09
params:
  data: ../data/tpch-sf1
operators:
  part:
    type: read_parquet
    path: ${data}/part.parquet
  supplier:
    type: read_parquet
    path: ${data}/supplier.parquet
  lineitem:
    type: read_parquet
    path: ${data}/lineitem.parquet
  partsupp:
    type: read_parquet
    path: ${data}/partsupp.parquet
  orders:
    type: read_parquet
    path: ${data}/orders.parquet
  nation:
    type: read_parquet
    path: ${data}/nation.parquet
  pairs:
    type: join
    kind: cross
    left: part
    right: supplier
  with_lines:
    type: join
    left: pairs
    right: lineitem
    keys: {p_partkey: l_partkey, s_suppkey: l_suppkey}
  with_costs:
    type: join
    left: with_lines
    right: partsupp
    keys: {l_suppkey: ps_suppkey, l_partkey: ps_partkey}
  with_orders:
    type: join
    left: with_costs
    right: orders
    keys: {l_orderkey: o_orderkey}
  with_nation:
    type: join
    left: with_orders
    right: nation
    keys: {s_nationkey: n_nationkey}
  green:
    type: filter
    input: with_nation
    where: p_name like '%green%'
  dated:
    type: derive
    input: green
    columns:
      nation: n_name
      o_year: extract(year from o_orderdate)
  profits:
    type: aggregate
    input: dated
    group_by: [nation, o_year]
    columns:
      sum_profit: sum(l_extendedprice * (1 - l_discount) - ps_supplycost * l_quantity)
  result:
    type: sort
    input: profits
    by: [nation, o_year desc]
