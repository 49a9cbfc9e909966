# TPC-H query 20: one nation's suppliers that hold more of a forest part than half of what they shipped in a year.
name: tpch-q20
params:
  data: ../data/tpch-sf1
operators:
  supplier:
    type: read_parquet
    path: ${data}/supplier.parquet
  nation:
    type: read_parquet
    path: ${data}/nation.parquet
  partsupp:
    type: read_parquet
    path: ${data}/partsupp.parquet
  part:
    type: read_parquet
    path: ${data}/part.parquet
  lineitem:
    type: read_parquet
    path: ${data}/lineitem.parquet
  with_nation:
    type: join
    left: supplier
    right: nation
    keys: {s_nationkey: n_nationkey}
  canadian:
    type: filter
    input: with_nation
    where: n_name = 'CANADA'
  forest:
    type: filter
    input: part
    where: p_name like 'forest%'
  forest_stock:
    type: join
    kind: semi
    left: partsupp
    right: forest
    keys: {ps_partkey: p_partkey}
  with_lines:
    type: join
    left: forest_stock
    right: lineitem
    keys: {ps_partkey: l_partkey, ps_suppkey: l_suppkey}
  shipped:
    type: filter
    input: with_lines
    where: l_shipdate >= date '1994-01-01' and l_shipdate < date '1995-01-01'
  demand:
    type: aggregate
    input: shipped
    group_by: [ps_partkey, ps_suppkey, ps_availqty]
    columns:
      threshold: 0.5 * sum(l_quantity)
  excess:
    type: filter
    input: demand
    where: ps_availqty > threshold
  holders:
    type: join
    kind: semi
    left: canadian
    right: excess
    keys: {s_suppkey: ps_suppkey}
  arranged:
    type: select
    input: holders
    columns: [s_name, s_address]
  result:
    type: sort
    input: arranged
    by: [s_name]
