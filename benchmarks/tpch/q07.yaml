# TPC-H query 7: the value of what two nations shipped to each other, by year.
name: tpch-q07
params:
  data: ../data/tpch-sf1
operators:
  nation:
    type: read_parquet
    path: ${data}/nation.parquet
    columns: [n_nationkey, n_name]
  partners:
    type: filter
    input: nation
    where: n_name in ('FRANCE', 'GERMANY')
  supplier:
    type: read_parquet
    path: ${data}/supplier.parquet
    columns: [s_suppkey, s_nationkey]
  located_suppliers:
    type: join
    left: supplier
    right: partners
    keys: {s_nationkey: n_nationkey}
  suppliers:
    type: select
    input: located_suppliers
    columns: [s_suppkey, n_name]
    rename: {n_name: supp_nation}
  customer:
    type: read_parquet
    path: ${data}/customer.parquet
    columns: [c_custkey, c_nationkey]
  located_customers:
    type: join
    left: customer
    right: partners
    keys: {c_nationkey: n_nationkey}
  customers:
    type: select
    input: located_customers
    columns: [c_custkey, n_name]
    rename: {n_name: cust_nation}
  orders:
    type: read_parquet
    path: ${data}/orders.parquet
    columns: [o_orderkey, o_custkey]
  their_orders:
    type: join
    left: orders
    right: customers
    keys: {o_custkey: c_custkey}
  destinations:
    type: select
    input: their_orders
    columns: [o_orderkey, cust_nation]
  lineitem:
    type: read_parquet
    path: ${data}/lineitem.parquet
    columns: [l_orderkey, l_suppkey, l_extendedprice, l_discount, l_shipdate]
  shipped:
    type: filter
    input: lineitem
    where: l_shipdate between date '1995-01-01' and date '1996-12-31'
  supplied:
    type: join
    left: shipped
    right: suppliers
    keys: {l_suppkey: s_suppkey}
  exported:
    type: join
    left: supplied
    right: destinations
    keys: {l_orderkey: o_orderkey}
    where: supp_nation <> cust_nation
  dated:
    type: derive
    input: exported
    columns:
      l_year: extract(year from l_shipdate)
  volumes:
    type: aggregate
    input: dated
    group_by: [supp_nation, cust_nation, l_year]
    columns:
      revenue: sum(l_extendedprice * (1 - l_discount))
  result:
    type: sort
    input: volumes
    by: [supp_nation, cust_nation, l_year]
