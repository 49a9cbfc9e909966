# TPC-H query 16: how many suppliers without complaints offer each brand, type and size of part.
name: tpch-q16
params:
  data: ../data/tpch-sf1
operators:
  part:
    type: read_parquet
    path: ${data}/part.parquet
    columns: [p_partkey, p_brand, p_type, p_size]
  parts:
    type: filter
    input: part
    where: >-
      p_size in (49, 14, 23, 45, 19, 3, 36, 9)
      and p_brand <> 'Brand#45'
      and p_type not like 'MEDIUM POLISHED%'
  supplier:
    type: read_parquet
    path: ${data}/supplier.parquet
    columns: [s_suppkey, s_comment]
  blamed:
    type: filter
    input: supplier
    where: s_comment like '%Customer%Complaints%'
  blamed_keys:
    type: select
    input: blamed
    columns: [s_suppkey]
  partsupp:
    type: read_parquet
    path: ${data}/partsupp.parquet
    columns: [ps_partkey, ps_suppkey]
  offers:
    type: join
    left: partsupp
    right: parts
    keys: {ps_partkey: p_partkey}
  good_offers:
    type: join
    kind: anti
    left: offers
    right: blamed_keys
    keys: {ps_suppkey: s_suppkey}
  counts:
    type: aggregate
    input: good_offers
    group_by: [p_brand, p_type, p_size]
    columns:
      supplier_cnt: count(distinct ps_suppkey)
  result:
    type: sort
    input: counts
    by: [supplier_cnt desc, p_brand, p_type, p_size]
