# TPC-H query 20: one nation's suppliers that hold more of a forest part than half of what they shipped in a year.
name: tpch-q20
params:
  data: ../data/tpch-sf1
operators:
  part:
    type: read_parquet
    path: ${data}/part.parquet
    columns: [p_partkey, p_name]
  forest:
    type: filter
    input: part
    where: p_name like 'forest%'
  part_keys:
    type: select
    input: forest
    columns: [p_partkey]
  lineitem:
    type: read_parquet
    path: ${data}/lineitem.parquet
    columns: [l_partkey, l_suppkey, l_quantity, l_shipdate]
  shipped:
    type: filter
    input: lineitem
    where: l_shipdate >= date '1994-01-01' and l_shipdate < date '1995-01-01'
  forest_lines:
    type: join
    kind: semi
    left: shipped
    right: part_keys
    keys: {l_partkey: p_partkey}
  demand:
    type: aggregate
    input: forest_lines
    group_by: [l_partkey, l_suppkey]
    columns:
      threshold: 0.5 * sum(l_quantity)
  partsupp:
    type: read_parquet
    path: ${data}/partsupp.parquet
    columns: [ps_partkey, ps_suppkey, ps_availqty]
  excess:
    type: join
    kind: semi
    left: partsupp
    right: demand
    keys: {ps_partkey: l_partkey, ps_suppkey: l_suppkey}
    where: ps_availqty > threshold
  holder_keys:
    type: select
    input: excess
    columns: [ps_suppkey]
  nation:
    type: read_parquet
    path: ${data}/nation.parquet
    columns: [n_nationkey, n_name]
  chosen_nation:
    type: filter
    input: nation
    where: n_name = 'CANADA'
  nation_key:
    type: select
    input: chosen_nation
    columns: [n_nationkey]
  supplier:
    type: read_parquet
    path: ${data}/supplier.parquet
    columns: [s_suppkey, s_name, s_address, s_nationkey]
  suppliers:
    type: join
    kind: semi
    left: supplier
    right: nation_key
    keys: {s_nationkey: n_nationkey}
  holders:
    type: join
    kind: semi
    left: suppliers
    right: holder_keys
    keys: {s_suppkey: ps_suppkey}
  arranged:
    type: select
    input: holders
    columns: [s_name, s_address]
  result:
    type: sort
    input: arranged
    by: [s_name]
