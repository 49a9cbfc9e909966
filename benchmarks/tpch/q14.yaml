# TPC-H query 14: the percentage of a month's revenue that came from promoted parts.
name: tpch-q14
params:
  data: ../data/tpch-sf1
operators:
  lineitem:
    type: read_parquet
    path: ${data}/lineitem.parquet
    columns: [l_partkey, l_extendedprice, l_discount, l_shipdate]
  shipped:
    type: filter
    input: lineitem
    where: l_shipdate >= date '1995-09-01' and l_shipdate < date '1995-10-01'
  priced:
    type: derive
    input: shipped
    columns:
      revenue: l_extendedprice * (1 - l_discount)
  sales:
    type: select
    input: priced
    columns: [l_partkey, revenue]
  part:
    type: read_parquet
    path: ${data}/part.parquet
    columns: [p_partkey, p_type]
  sold:
    type: join
    left: part
    right: sales
    keys: {p_partkey: l_partkey}
  result:
    type: aggregate
    input: sold
    columns:
      promo_revenue: 100.00 * sum(revenue) filter (where p_type like 'PROMO%') / sum(revenue)
