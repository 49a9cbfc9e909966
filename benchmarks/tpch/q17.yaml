# TPC-H query 17: the yearly revenue from unusually small orders of one brand and container.
name: tpch-q17
params:
  data: ../data/tpch-sf1
  brand: Brand#23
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
  chosen:
    type: filter
    input: with_part
    where: p_brand = $brand and p_container = 'MED BOX'
  thresholds:
    type: aggregate
    input: chosen
    group_by: [p_partkey]
    columns:
      threshold: 0.2 * avg(l_quantity)
  small:
    type: join
    kind: semi
    left: chosen
    right: thresholds
    keys: {p_partkey: p_partkey}
    where: l_quantity < threshold
  result:
    type: aggregate
    input: small
    columns:
      avg_yearly: sum(l_extendedprice) / 7.0
