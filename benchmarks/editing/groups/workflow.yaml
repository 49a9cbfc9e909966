# What each supplier has sold of each part. A join feeds about 750,000 groups.
name: groups
params:
  data: ../../data/tpch-sf1
operators:
  lineitem:
    type: read_parquet
    path: ${data}/lineitem.parquet
  orders:
    type: read_parquet
    path: ${data}/orders.parquet
  placed:
    type: filter
    input: orders
    where: o_orderdate >= date '1996-01-01'
  lines:
    type: join
    left: lineitem
    right: placed
    keys: {l_orderkey: o_orderkey}
  priced:
    type: derive
    input: lines
    columns:
      amount: l_extendedprice * (1 - l_discount)
      waited: l_shipdate - o_orderdate
  totals:
    type: aggregate
    input: priced
    group_by: [l_partkey, l_suppkey]
    columns:
      sales: count(*)
      revenue: sum(amount)
      longest_wait: max(waited)
  regular:
    type: filter
    input: totals
    where: sales >= 2
  rates:
    type: derive
    input: regular
    columns:
      mean_sale: revenue / sales
  ranked:
    type: sort
    input: rates
    by: [revenue desc, l_partkey, l_suppkey]
  result:
    type: limit
    input: ranked
    count: 30
