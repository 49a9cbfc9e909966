# TPC-H query 8: one nation's share of a region's market for one type of part, by year.
name: tpch-q08
params:
  data: ../data/tpch-sf1
  nation: BRAZIL
operators:
  part:
    type: read_parquet
    path: ${data}/part.parquet
  supplier:
    type: read_parquet
    path: ${data}/supplier.parquet
  lineitem:
    type: read_parquet
    path: ${data}/lineitem.parquet
  orders:
    type: read_parquet
    path: ${data}/orders.parquet
  customer:
    type: read_parquet
    path: ${data}/customer.parquet
  nation:
    type: read_parquet
    path: ${data}/nation.parquet
  region:
    type: read_parquet
    path: ${data}/region.parquet
  pairs:
    type: join
    kind: cross
    left: part
    right: supplier
  with_lines:
    type: join
    left: pairs
    right: lineitem
    keys: {p_partkey: l_partkey, s_suppkey: l_suppkey}
  with_orders:
    type: join
    left: with_lines
    right: orders
    keys: {l_orderkey: o_orderkey}
  with_customer:
    type: join
    left: with_orders
    right: customer
    keys: {o_custkey: c_custkey}
  with_destination:
    type: join
    left: with_customer
    right: nation
    keys: {c_nationkey: n_nationkey}
  with_origin:
    type: join
    left: with_destination
    right: nation
    keys: {s_nationkey: n_nationkey}
    suffix: _2
  with_region:
    type: join
    left: with_origin
    right: region
    keys: {n_regionkey: r_regionkey}
  chosen:
    type: filter
    input: with_region
    where: >-
      r_name = 'AMERICA'
      and o_orderdate between date '1995-01-01' and date '1996-12-31'
      and p_type = 'ECONOMY ANODIZED STEEL'
  volumes:
    type: derive
    input: chosen
    columns:
      o_year: extract(year from o_orderdate)
      volume: l_extendedprice * (1 - l_discount)
  shares:
    type: aggregate
    input: volumes
    group_by: [o_year]
    columns:
      mkt_share: sum(case when n_name_2 = $nation then volume else 0 end) / sum(volume)
  result:
    type: sort
    input: shares
    by: [o_year]
