# TPC-H query 7: the value of what two nations shipped to each other, by year.
name: tpch-q07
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
  customer:
    type: read_parquet
    path: ${data}/customer.parquet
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
  with_customer:
    type: join
    left: with_orders
    right: customer
    keys: {o_custkey: c_custkey}
  with_origin:
    type: join
    left: with_customer
    right: nation
    keys: {s_nationkey: n_nationkey}
  with_destination:
    type: join
    left: with_origin
    right: nation
    keys: {c_nationkey: n_nationkey}
    suffix: _2
  chosen:
    type: filter
    input: with_destination
    where: >-
      (n_name = 'FRANCE' and n_name_2 = 'GERMANY' or n_name = 'GERMANY' and n_name_2 = 'FRANCE')
      and l_shipdate between date '1995-01-01' and date '1996-12-31'
  shipping:
    type: derive
    input: chosen
    columns:
      supp_nation: n_name
      cust_nation: n_name_2
      l_year: extract(year from l_shipdate)
  volumes:
    type: aggregate
    input: shipping
    group_by: [supp_nation, cust_nation, l_year]
    columns:
      revenue: sum(l_extendedprice * (1 - l_discount))
  result:
    type: sort
    input: volumes
    by: [supp_nation, cust_nation, l_year]
