# TPC-H query 11: the parts that make up a notable share of the value of one nation's stock.
name: tpch-q11
params:
  data: ../data/tpch-sf1
operators:
  nation:
    type: read_parquet
    path: ${data}/nation.parquet
    columns: [n_nationkey, n_name]
  chosen_nation:
    type: filter
    input: nation
    where: n_name = 'GERMANY'
  nation_key:
    type: select
    input: chosen_nation
    columns: [n_nationkey]
  supplier:
    type: read_parquet
    path: ${data}/supplier.parquet
    columns: [s_suppkey, s_nationkey]
  suppliers:
    type: join
    kind: semi
    left: supplier
    right: nation_key
    keys: {s_nationkey: n_nationkey}
  supplier_keys:
    type: select
    input: suppliers
    columns: [s_suppkey]
  partsupp:
    type: read_parquet
    path: ${data}/partsupp.parquet
    columns: [ps_partkey, ps_suppkey, ps_availqty, ps_supplycost]
  stock:
    type: join
    kind: semi
    left: partsupp
    right: supplier_keys
    keys: {ps_suppkey: s_suppkey}
  by_part:
    type: aggregate
    input: stock
    group_by: [ps_partkey]
    columns:
      value: sum(ps_supplycost * ps_availqty)
  overall:
    type: aggregate
    input: by_part
    columns:
      threshold: sum(value) * 0.0001
  notable:
    type: join
    kind: cross
    left: by_part
    right: overall
    where: value > threshold
  arranged:
    type: select
    input: notable
    columns: [ps_partkey, value]
  result:
    type: sort
    input: arranged
    by: [value desc, ps_partkey]
