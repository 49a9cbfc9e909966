# TPC-H query 14: the percentage of a month's revenue that came from promoted parts.
name: tpch-q14
params:
  data: ../data/tpch-sf1
operators:
  lineitem:
    type: read_parquet
    path: ${data}/lineitem.parquet
  part:
    type: read_parquet
    path: ${data}/part.parquet
  with_part:
    type: join
    left: lineitem
    right: part
    keys: {l_partkey: p_partkey}
  shipped:
    type: filter
    input: with_part
    where: l_shipdate >= date '1995-09-01' and l_shipdate < date '1995-10-01'
  result:
    type: aggregate
    input: shipped
    columns:
      promo_revenue: >-
        100.00 * sum(case when p_type like 'PROMO%' then l_extendedprice * (1 - l_discount) else 0 end)
        / sum(l_extendedprice * (1 - l_discount))
