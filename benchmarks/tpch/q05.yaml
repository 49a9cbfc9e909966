# TPC-H query 5: a year's revenue from sales within a nation, for each nation of one region.
name: tpch-q05
params:
  data: ../data/tpch-sf1
operators:
  region:
    type: read_parquet
    path: ${data}/region.parquet
    columns: [r_regionkey, r_name]
  nation:
    type: read_parquet
    path: ${data}/nation.parquet
    columns: [n_nationkey, n_name, n_regionkey]
  chosen_region:
    type: filter
    input: region
    where: r_name = 'ASIA'
  region_key:
    type: select
    input: chosen_region
    columns: [r_regionkey]
  nations:
    type: join
    kind: semi
    left: nation
    right: region_key
    keys: {n_regionkey: r_regionkey}
  nation_names:
    type: select
    input: nations
    columns: [n_nationkey, n_name]
  customer:
    type: read_parquet
    path: ${data}/customer.parquet
    columns: [c_custkey, c_nationkey]
  customers:
    type: join
    kind: semi
    left: customer
    right: nation_names
    keys: {c_nationkey: n_nationkey}
  orders:
    type: read_parquet
    path: ${data}/orders.parquet
    columns: [o_orderkey, o_custkey, o_orderdate]
  placed:
    type: filter
    input: orders
    where: o_orderdate >= date '1994-01-01' and o_orderdate < date '1995-01-01'
  regional_orders:
    type: join
    left: placed
    right: customers
    keys: {o_custkey: c_custkey}
  order_nations:
    type: select
    input: regional_orders
    columns: [o_orderkey, c_nationkey]
  supplier:
    type: read_parquet
    path: ${data}/supplier.parquet
    columns: [s_suppkey, s_nationkey]
  located:
    type: join
    left: supplier
    right: nation_names
    keys: {s_nationkey: n_nationkey}
  suppliers:
    type: select
    input: located
    columns: [s_suppkey, s_nationkey, n_name]
  lineitem:
    type: read_parquet
    path: ${data}/lineitem.parquet
    columns: [l_orderkey, l_suppkey, l_extendedprice, l_discount]
  lines:
    type: join
    left: lineitem
    right: order_nations
    keys: {l_orderkey: o_orderkey}
  local_lines:
    type: join
    left: lines
    right: suppliers
    keys: {l_suppkey: s_suppkey, c_nationkey: s_nationkey}
  by_nation:
    type: aggregate
    input: local_lines
    group_by: [n_name]
    columns:
      revenue: sum(l_extendedprice * (1 - l_discount))
  result:
    type: sort
    input: by_nation
    by: [revenue desc, n_name]
