# TPC-H query 21: one nation's suppliers, by how often they alone were late on a finished order that had several
# suppliers.
name: tpch-q21
params:
  data: ../data/tpch-sf1
operators:
  supplier:
    type: read_parquet
    path: ${data}/supplier.parquet
  lineitem:
    type: read_parquet
    path: ${data}/lineitem.parquet
  orders:
    type: read_parquet
    path: ${data}/orders.parquet
  nation:
    type: read_parquet
    path: ${data}/nation.parquet
  with_lines:
    type: join
    left: supplier
    right: lineitem
    keys: {s_suppkey: l_suppkey}
  with_orders:
    type: join
    left: with_lines
    right: orders
    keys: {l_orderkey: o_orderkey}
  with_nation:
    type: join
    left: with_orders
    right: nation
    keys: {s_nationkey: n_nationkey}
  late:
    type: filter
    input: with_nation
    where: o_orderstatus = 'F' and l_receiptdate > l_commitdate
  shared:
    type: join
    kind: semi
    left: late
    right: lineitem
    keys: {l_orderkey: l_orderkey}
    where: l_suppkey_2 <> l_suppkey
    suffix: _2
  alone:
    type: join
    kind: anti
    left: shared
    right: lineitem
    keys: {l_orderkey: l_orderkey}
    where: l_suppkey_3 <> l_suppkey and l_receiptdate_3 > l_commitdate_3
    suffix: _3
  saudi:
    type: filter
    input: alone
    where: n_name = 'SAUDI ARABIA'
  counts:
    type: aggregate
    input: saudi
    group_by: [s_name]
    columns:
      numwait: count(*)
  ranked:
    type: sort
    input: counts
    by: [numwait desc, s_name]
  result:
    type: limit
    input: ranked
    count: 100
