# TPC-H query 17: the yearly revenue from unusually small orders of one brand and container.
name: tpch-q17
params:
  data: ../data/tpch-sf1
  brand: Brand#23
operators:
  part:
    type: read_parquet
    path: ${data}/part.parquet
    columns: [p_partkey, p_brand, p_container]
  parts:
    type: filter
    input: part
    where: p_brand = $brand and p_container = 'MED BOX'
  part_keys:
    type: select
    input: parts
    columns: [p_partkey]
  lineitem:
    type: read_parquet
    path: ${data}/lineitem.parquet
    columns: [l_partkey, l_quantity, l_extendedprice]
  lines:
    type: join
    kind: semi
    left: lineitem
    right: part_keys
    keys: {l_partkey: p_partkey}
  thresholds:
    type: aggregate
    input: lines
    group_by: [l_partkey]
    columns:
      threshold: 0.2 * avg(l_quantity)
  small:
    type: join
    kind: semi
    left: lines
    right: thresholds
    keys: [l_partkey]
    where: l_quantity < threshold
  result:
    type: aggregate
    input: small
    columns:
      avg_yearly: sum(l_extendedprice) / 7.0
