# TPC-H query 19: the revenue from three kinds of part that went by air and were delivered in person.
name: tpch-q19
params:
  data: ../data/tpch-sf1
operators:
  part:
    type: read_parquet
    path: ${data}/part.parquet
    columns: [p_partkey, p_brand, p_size, p_container]
  parts:
    type: filter
    input: part
    where: >-
      p_brand = 'Brand#12' and p_size between 1 and 5 and p_container in ('SM CASE', 'SM BOX', 'SM PACK', 'SM PKG')
      or p_brand = 'Brand#23' and p_size between 1 and 10 and p_container in ('MED BAG', 'MED BOX', 'MED PKG', 'MED PACK')
      or p_brand = 'Brand#34' and p_size between 1 and 15 and p_container in ('LG CASE', 'LG BOX', 'LG PACK', 'LG PKG')
  brands:
    type: select
    input: parts
    columns: [p_partkey, p_brand]
  lineitem:
    type: read_parquet
    path: ${data}/lineitem.parquet
    columns: [l_partkey, l_quantity, l_extendedprice, l_discount, l_shipinstruct, l_shipmode]
  flown:
    type: filter
    input: lineitem
    where: l_shipmode in ('AIR', 'AIR REG') and l_shipinstruct = 'DELIVER IN PERSON'
  lines:
    type: join
    left: flown
    right: brands
    keys: {l_partkey: p_partkey}
    where: >-
      p_brand = 'Brand#12' and l_quantity between 1 and 11
      or p_brand = 'Brand#23' and l_quantity between 10 and 20
      or p_brand = 'Brand#34' and l_quantity between 20 and 30
  result:
    type: aggregate
    input: lines
    columns:
      revenue: sum(l_extendedprice * (1 - l_discount))
