# TPC-H query 5: a year's revenue from sales within a nation, for each nation of one region.
name: tpch-q05
params:
  data: ../data/tpch-sf1
operators:
  customer:
    type: read_parquet
    path: ${data}/customer.parquet
  orders:
    type: read_parquet
    path: ${data}/orders.parquet
  lineitem:
    type: read_parquet
    path: ${data}/lineitem.parquet
  supplier:
    type: read_parquet
    path: ${data}/supplier.parquet
  nation:
    type: read_parquet
    path: ${data}/nation.parquet
  region:
    type: read_parquet
    path: ${data}/region.parquet
  with_orders:
    type: join
    left: customer
    right: orders
    keys: {c_custkey: o_custkey}
  with_lines:
    type: join
    left: with_orders
    right: lineitem
    keys: {o_orderkey: l_orderkey}
  with_supplier:
    type: join
    left: with_lines
    right: supplier
    keys: {l_suppkey: s_suppkey, c_nationkey: s_nationkey}
  with_nation:
    type: join
    left: with_supplier
    right: nation
    keys: {s_nationkey: n_nationkey}
  with_region:
    type: join
    left: with_nation
    right: region
    keys: {n_regionkey: r_regionkey}
  chosen:
    type: filter
    input: with_region
    where: r_name = 'ASIA' and o_orderdate >= date '1994-01-01' and o_orderdate < date '1995-01-01'
  by_nation:
    type: aggregate
    input: chosen
    group_by: [n_name]
    columns:
      revenue: sum(l_extendedprice * (1 - l_discount))
  result:
    type: sort
    input: by_nation
    by: [revenue desc, n_name]
