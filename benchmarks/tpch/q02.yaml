# TPC-H query 2: the cheapest suppliers in one region of the brass parts of one size.
name: tpch-q02
params:
  data: ../data/tpch-sf1
operators:
  part:
    type: read_parquet
    path: ${data}/part.parquet
  supplier:
    type: read_parquet
    path: ${data}/supplier.parquet
  partsupp:
    type: read_parquet
    path: ${data}/partsupp.parquet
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
  offers:
    type: join
    left: pairs
    right: partsupp
    keys: {p_partkey: ps_partkey, s_suppkey: ps_suppkey}
  with_nation:
    type: join
    left: offers
    right: nation
    keys: {s_nationkey: n_nationkey}
  with_region:
    type: join
    left: with_nation
    right: region
    keys: {n_regionkey: r_regionkey}
  chosen:
    type: filter
    input: with_region
    where: p_size = 15 and p_type like '%BRASS' and r_name = 'EUROPE'
  lowest:
    type: aggregate
    input: chosen
    group_by: [p_partkey]
    columns:
      lowest_cost: min(ps_supplycost)
  best:
    type: join
    kind: semi
    left: chosen
    right: lowest
    keys: {p_partkey: p_partkey, ps_supplycost: lowest_cost}
  arranged:
    type: select
    input: best
    columns: [s_acctbal, s_name, n_name, p_partkey, p_mfgr, s_address, s_phone, s_comment]
  ranked:
    type: sort
    input: arranged
    by: [s_acctbal desc, n_name, s_name, p_partkey]
  result:
    type: limit
    input: ranked
    count: 100
