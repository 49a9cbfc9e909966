# TPC-H query 2: the cheapest suppliers in one region of the brass parts of one size.
name: tpch-q02
params:
  data: ../data/tpch-sf1
operators:
  region:
    type: read_parquet
    path: ${data}/region.parquet
    columns: [r_regionkey, r_name]
  nation:
    type: read_parquet
    path: ${data}/nation.parquet
    columns: [n_nationkey, n_name, n_regionkey]
  chosen_region:
    type: filter
    input: region
    where: r_name = 'EUROPE'
  region_key:
    type: select
    input: chosen_region
    columns: [r_regionkey]
  nations:
    type: join
    kind: semi
    left: nation
    right: region_key
    keys: {n_regionkey: r_regionkey}
  nation_names:
    type: select
    input: nations
    columns: [n_nationkey, n_name]
  supplier:
    type: read_parquet
    path: ${data}/supplier.parquet
    columns: [s_suppkey, s_name, s_address, s_nationkey, s_phone, s_acctbal, s_comment]
  located:
    type: join
    left: supplier
    right: nation_names
    keys: {s_nationkey: n_nationkey}
  suppliers:
    type: select
    input: located
    columns: [s_suppkey, s_name, s_address, s_phone, s_acctbal, s_comment, n_name]
  part:
    type: read_parquet
    path: ${data}/part.parquet
    columns: [p_partkey, p_mfgr, p_type, p_size]
  brass:
    type: filter
    input: part
    where: p_size = 15 and p_type like '%BRASS'
  parts:
    type: select
    input: brass
    columns: [p_partkey, p_mfgr]
  partsupp:
    type: read_parquet
    path: ${data}/partsupp.parquet
    columns: [ps_partkey, ps_suppkey, ps_supplycost]
  brass_offers:
    type: join
    left: partsupp
    right: parts
    keys: {ps_partkey: p_partkey}
  offers:
    type: join
    left: brass_offers
    right: suppliers
    keys: {ps_suppkey: s_suppkey}
  lowest:
    type: aggregate
    input: offers
    group_by: [p_partkey]
    columns:
      lowest_cost: min(ps_supplycost)
  best_offers:
    type: join
    kind: semi
    left: offers
    right: lowest
    keys: {p_partkey: p_partkey, ps_supplycost: lowest_cost}
  arranged:
    type: select
    input: best_offers
    columns: [s_acctbal, s_name, n_name, p_partkey, p_mfgr, s_address, s_phone, s_comment]
  ranked:
    type: sort
    input: arranged
    by: [s_acctbal desc, n_name, s_name, p_partkey]
  result:
    type: limit
    input: ranked
    count: 100
