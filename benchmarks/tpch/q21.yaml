# TPC-H query 21: one nation's suppliers, by how often they alone were late on a finished order that had several
# suppliers.
name: tpch-q21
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
    where: n_name = 'SAUDI ARABIA'
  nation_key:
    type: select
    input: chosen_nation
    columns: [n_nationkey]
  supplier:
    type: read_parquet
    path: ${data}/supplier.parquet
    columns: [s_suppkey, s_name, s_nationkey]
  suppliers:
    type: join
    kind: semi
    left: supplier
    right: nation_key
    keys: {s_nationkey: n_nationkey}
  supplier_names:
    type: select
    input: suppliers
    columns: [s_suppkey, s_name]
  lineitem:
    type: read_parquet
    path: ${data}/lineitem.parquet
    columns: [l_orderkey, l_suppkey, l_commitdate, l_receiptdate]
  late:
    type: filter
    input: lineitem
    where: l_receiptdate > l_commitdate
  their_late:
    type: join
    left: late
    right: supplier_names
    keys: {l_suppkey: s_suppkey}
  delays:
    type: select
    input: their_late
    columns: [l_orderkey, s_suppkey, s_name]
  orders:
    type: read_parquet
    path: ${data}/orders.parquet
    columns: [o_orderkey, o_orderstatus]
  finished:
    type: filter
    input: orders
    where: o_orderstatus = 'F'
  delayed:
    type: join
    left: finished
    right: delays
    keys: {o_orderkey: l_orderkey}
  suspects:
    type: select
    input: delayed
    columns: [o_orderkey, s_suppkey, s_name]
  all_lines:
    type: read_parquet
    path: ${data}/lineitem.parquet
    columns: [l_orderkey, l_suppkey, l_commitdate, l_receiptdate]
  suspect_keys:
    type: select
    input: suspects
    columns: [o_orderkey, s_suppkey]
  others_lines:
    type: join
    left: all_lines
    right: suspect_keys
    keys: {l_orderkey: o_orderkey}
    where: l_suppkey <> s_suppkey
  others:
    type: aggregate
    input: others_lines
    group_by: [o_orderkey, s_suppkey]
    columns:
      late_lines: count(*) filter (where l_receiptdate > l_commitdate)
  others_on_time:
    type: filter
    input: others
    where: late_lines = 0
  culprit_keys:
    type: select
    input: others_on_time
    columns: [o_orderkey, s_suppkey]
  culprits:
    type: join
    kind: semi
    left: suspects
    right: culprit_keys
    keys: [o_orderkey, s_suppkey]
  counts:
    type: aggregate
    input: culprits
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
