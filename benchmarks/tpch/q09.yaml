# TPC-H query 9: the profit on green parts, by the supplier's nation and the year of the order.
name: tpch-q09
params:
  data: ../data/tpch-sf1
operators:
  part:
    type: read_parquet
    path: ${data}/part.parquet
    columns: [p_partkey, p_name]
  green:
    type: filter
    input: part
    where: p_name like '%green%'
  part_keys:
    type: select
    input: green
    columns: [p_partkey]
  supplier:
    type: read_parquet
    path: ${data}/supplier.parquet
    columns: [s_suppkey, s_nationkey]
  partsupp:
    type: read_parquet
    path: ${data}/partsupp.parquet
    columns: [ps_partkey, ps_suppkey, ps_supplycost]
  green_offers:
    type: join
    kind: semi
    left: partsupp
    right: part_keys
    keys: {ps_partkey: p_partkey}
  located_offers:
    type: join
    left: green_offers
    right: supplier
    keys: {ps_suppkey: s_suppkey}
  offers:
    type: select
    input: located_offers
    columns: [ps_partkey, ps_suppkey, ps_supplycost, s_nationkey]
  lineitem:
    type: read_parquet
    path: ${data}/lineitem.parquet
    columns: [l_orderkey, l_partkey, l_suppkey, l_quantity, l_extendedprice, l_discount]
  green_lines:
    type: join
    left: lineitem
    right: offers
    keys: {l_partkey: ps_partkey, l_suppkey: ps_suppkey}
  priced:
    type: derive
    input: green_lines
    columns:
      profit: l_extendedprice * (1 - l_discount) - ps_supplycost * l_quantity
  profits:
    type: select
    input: priced
    columns: [l_orderkey, s_nationkey, profit]
  orders:
    type: read_parquet
    path: ${data}/orders.parquet
    columns: [o_orderkey, o_orderdate]
  ordered:
    type: join
    left: orders
    right: profits
    keys: {o_orderkey: l_orderkey}
  dated:
    type: derive
    input: ordered
    columns:
      o_year: extract(year from o_orderdate)
  totals:
    type: aggregate
    input: dated
    group_by: [s_nationkey, o_year]
    columns:
      sum_profit: sum(profit)
  nation:
    type: read_parquet
    path: ${data}/nation.parquet
    columns: [n_nationkey, n_name]
  named:
    type: join
    left: totals
    right: nation
    keys: {s_nationkey: n_nationkey}
  arranged:
    type: select
    input: named
    columns: [n_name, o_year, sum_profit]
    rename: {n_name: nation}
  result:
    type: sort
    input: arranged
    by: [nation, o_year desc]
