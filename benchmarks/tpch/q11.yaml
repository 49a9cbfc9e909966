# TPC-H query 11: the parts that make up a notable share of the value of one nation's stock.
name: tpch-q11
params:
  data: ../data/tpch-sf1
operators:
  partsupp:
    type: read_parquet
    path: ${data}/partsupp.parquet
  supplier:
    type: read_parquet
    path: ${data}/supplier.parquet
  nation:
    type: read_parquet
    path: ${data}/nation.parquet
  with_supplier:
    type: join
    left: partsupp
    right: supplier
    keys: {ps_suppkey: s_suppkey}
  with_nation:
    type: join
    left: with_supplier
    right: nation
    keys: {s_nationkey: n_nationkey}
  stock:
    type: filter
    input: with_nation
    where: n_name = 'GERMANY'
  by_part:
    type: aggregate
    input: stock
    group_by: [ps_partkey]
    columns:
      value: sum(ps_supplycost * ps_availqty)
  overall:
    type: aggregate
    input: stock
    columns:
      # TPC-H divides the share by the scale factor, which the number of suppliers tells.
      threshold: sum(ps_supplycost * ps_availqty) * 0.0001 / ceil(max(ps_suppkey) / 10000)
  notable:
    type: join
    kind: semi
    left: by_part
    right: overall
    where: value > threshold
  result:
    type: sort
    input: notable
    by: [value desc, ps_partkey]
