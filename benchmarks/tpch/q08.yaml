# TPC-H query 8: one nation's share of a region's market for one type of part, by year.
name: tpch-q08
params:
  data: ../data/tpch-sf1
  nation: BRAZIL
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
    where: r_name = 'AMERICA'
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
  nation_keys:
    type: select
    input: nations
    columns: [n_nationkey]
  customer:
    type: read_parquet
    path: ${data}/customer.parquet
    columns: [c_custkey, c_nationkey]
  customers:
    type: join
    kind: semi
    left: customer
    right: nation_keys
    keys: {c_nationkey: n_nationkey}
  customer_keys:
    type: select
    input: customers
    columns: [c_custkey]
  orders:
    type: read_parquet
    path: ${data}/orders.parquet
    columns: [o_orderkey, o_custkey, o_orderdate]
  placed:
    type: filter
    input: orders
    where: o_orderdate between date '1995-01-01' and date '1996-12-31'
  regional_orders:
    type: join
    kind: semi
    left: placed
    right: customer_keys
    keys: {o_custkey: c_custkey}
  order_dates:
    type: select
    input: regional_orders
    columns: [o_orderkey, o_orderdate]
  part:
    type: read_parquet
    path: ${data}/part.parquet
    columns: [p_partkey, p_type]
  steel:
    type: filter
    input: part
    where: p_type = 'ECONOMY ANODIZED STEEL'
  part_keys:
    type: select
    input: steel
    columns: [p_partkey]
  supplier:
    type: read_parquet
    path: ${data}/supplier.parquet
    columns: [s_suppkey, s_nationkey]
  nation_names:
    type: select
    input: nation
    columns: [n_nationkey, n_name]
  lineitem:
    type: read_parquet
    path: ${data}/lineitem.parquet
    columns: [l_orderkey, l_partkey, l_suppkey, l_extendedprice, l_discount]
  steel_lines:
    type: join
    kind: semi
    left: lineitem
    right: part_keys
    keys: {l_partkey: p_partkey}
  market:
    type: join
    left: steel_lines
    right: order_dates
    keys: {l_orderkey: o_orderkey}
  supplied:
    type: join
    left: market
    right: supplier
    keys: {l_suppkey: s_suppkey}
  located:
    type: join
    left: supplied
    right: nation_names
    keys: {s_nationkey: n_nationkey}
  volumes:
    type: derive
    input: located
    columns:
      o_year: extract(year from o_orderdate)
      volume: l_extendedprice * (1 - l_discount)
  shares:
    type: aggregate
    input: volumes
    group_by: [o_year]
    columns:
      mkt_share: sum(case when n_name = $nation then volume else 0 end) / sum(volume)
  result:
    type: sort
    input: shares
    by: [o_year]
