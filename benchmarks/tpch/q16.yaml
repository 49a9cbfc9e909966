# TPC-H query 16: how many suppliers without complaints offer each brand, type and size of part.
name: tpch-q16
params:
  data: ../data/tpch-sf1
operators:
  partsupp:
    type: read_parquet
    path: ${data}/partsupp.parquet
  part:
    type: read_parquet
    path: ${data}/part.parquet
  supplier:
    type: read_parquet
    path: ${data}/supplier.parquet
  with_part:
    type: join
    left: partsupp
    right: part
    keys: {ps_partkey: p_partkey}
  chosen:
    type: filter
    input: with_part
    where: >-
      p_brand <> 'Brand#45'
      and p_type not like 'MEDIUM POLISHED%'
      and p_size in (49, 14, 23, 45, 19, 3, 36, 9)
  blamed:
    type: filter
    input: supplier
    where: s_comment like '%Customer%Complaints%'
  good_offers:
    type: join
    kind: anti
    left: chosen
    right: blamed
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
