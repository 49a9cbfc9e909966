# A dashboard: four outputs that branch from one table of sales.
name: branches
params:
  data: ../../data/tpch-sf1
operators:
  lineitem:
    type: read_parquet
    path: ${data}/lineitem.parquet
    columns: [l_orderkey, l_partkey, l_extendedprice, l_discount, l_shipdate, l_commitdate, l_receiptdate, l_shipmode]
  orders:
    type: read_parquet
    path: ${data}/orders.parquet
    columns: [o_orderkey, o_custkey, o_orderdate]
  customer:
    type: read_parquet
    path: ${data}/customer.parquet
    columns: [c_custkey, c_name]
  part:
    type: read_parquet
    path: ${data}/part.parquet
    columns: [p_partkey, p_brand]
  placed:
    type: filter
    input: orders
    where: o_orderdate >= date '1997-01-01'
  lines:
    type: join
    left: lineitem
    right: placed
    keys: {l_orderkey: o_orderkey}
  sales:
    type: derive
    input: lines
    columns:
      period: year(o_orderdate) * 100 + month(o_orderdate)
      amount: l_extendedprice * (1 - l_discount)

  by_period:
    type: aggregate
    input: sales
    group_by: [period]
    columns:
      revenue: sum(amount)
  running:
    type: window
    input: by_period
    order_by: [period]
    columns:
      so_far: sum(revenue)
  trend:
    type: sort
    input: running
    by: [period]

  by_customer:
    type: aggregate
    input: sales
    group_by: [o_custkey]
    columns:
      spent: sum(amount)
  named:
    type: join
    left: by_customer
    right: customer
    keys: {o_custkey: c_custkey}
  ranked:
    type: sort
    input: named
    by: [spent desc, o_custkey]
  customers:
    type: limit
    input: ranked
    count: 10

  late:
    type: filter
    input: sales
    where: l_receiptdate > l_commitdate
  by_mode:
    type: aggregate
    input: late
    group_by: [l_shipmode]
    columns:
      late_lines: count(*)
      transit: avg(l_receiptdate - l_shipdate)
  delays:
    type: sort
    input: by_mode
    by: [l_shipmode]

  branded:
    type: join
    left: sales
    right: part
    keys: {l_partkey: p_partkey}
  by_brand:
    type: aggregate
    input: branded
    group_by: [p_brand]
    columns:
      sold: sum(amount)
  brands:
    type: sort
    input: by_brand
    by: [p_brand]
