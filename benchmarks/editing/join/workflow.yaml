# The profit on brass parts sold to one region, by the supplier's nation and period. It joins all eight tables.
name: join
params:
  data: ../../data/tpch-sf1
operators:
  region:
    type: read_parquet
    path: ${data}/region.parquet
    columns: [r_regionkey, r_name]
  nation:
    type: read_parquet
    path: ${data}/nation.parquet
    columns: [n_nationkey, n_name, n_regionkey]
  customer:
    type: read_parquet
    path: ${data}/customer.parquet
    columns: [c_custkey, c_nationkey]
  supplier:
    type: read_parquet
    path: ${data}/supplier.parquet
    columns: [s_suppkey, s_nationkey]
  part:
    type: read_parquet
    path: ${data}/part.parquet
    columns: [p_partkey, p_type]
  partsupp:
    type: read_parquet
    path: ${data}/partsupp.parquet
    columns: [ps_partkey, ps_suppkey, ps_supplycost]
  orders:
    type: read_parquet
    path: ${data}/orders.parquet
    columns: [o_orderkey, o_custkey, o_orderdate]
  lineitem:
    type: read_parquet
    path: ${data}/lineitem.parquet
    columns: [l_orderkey, l_partkey, l_suppkey, l_quantity, l_extendedprice, l_discount]
  market:
    type: filter
    input: region
    where: r_name = 'EUROPE'
  market_nations:
    type: join
    kind: semi
    left: nation
    right: market
    keys: {n_regionkey: r_regionkey}
  customers:
    type: join
    kind: semi
    left: customer
    right: market_nations
    keys: {c_nationkey: n_nationkey}
  placed:
    type: filter
    input: orders
    where: o_orderdate >= date '1995-01-01'
  market_orders:
    type: join
    left: placed
    right: customers
    keys: {o_custkey: c_custkey}
  brass:
    type: filter
    input: part
    where: p_type like '%BRASS'
  costs:
    type: join
    kind: semi
    left: partsupp
    right: brass
    keys: {ps_partkey: p_partkey}
  suppliers:
    type: join
    left: supplier
    right: nation
    keys: {s_nationkey: n_nationkey}
  lines:
    type: join
    left: lineitem
    right: market_orders
    keys: {l_orderkey: o_orderkey}
  costed:
    type: join
    left: lines
    right: costs
    keys: {l_partkey: ps_partkey, l_suppkey: ps_suppkey}
  sourced:
    type: join
    left: costed
    right: suppliers
    keys: {l_suppkey: s_suppkey}
  priced:
    type: derive
    input: sourced
    columns:
      period: year(o_orderdate)
      amount: l_extendedprice * (1 - l_discount)
      cost: ps_supplycost * l_quantity
  totals:
    type: aggregate
    input: priced
    group_by: [n_name, period]
    columns:
      revenue: sum(amount)
      profit: sum(amount - cost)
  margins:
    type: derive
    input: totals
    columns:
      margin: profit / revenue
  ranked:
    type: sort
    input: margins
    by: [n_name, period]
  result:
    type: limit
    input: ranked
    count: 60
