# TPC-H query 12: a year's late deliveries by mail and by ship, counted apart for urgent orders and others.
name: tpch-q12
params:
  data: ../data/tpch-sf1
operators:
  lineitem:
    type: read_parquet
    path: ${data}/lineitem.parquet
    columns: [l_orderkey, l_shipdate, l_commitdate, l_receiptdate, l_shipmode]
  late:
    type: filter
    input: lineitem
    where: >-
      l_receiptdate >= date '1994-01-01' and l_receiptdate < date '1995-01-01'
      and l_shipdate < l_commitdate and l_commitdate < l_receiptdate
      and l_shipmode in ('MAIL', 'SHIP')
  modes:
    type: select
    input: late
    columns: [l_orderkey, l_shipmode]
  orders:
    type: read_parquet
    path: ${data}/orders.parquet
    columns: [o_orderkey, o_orderpriority]
  late_lines:
    type: join
    left: orders
    right: modes
    keys: {o_orderkey: l_orderkey}
  counts:
    type: aggregate
    input: late_lines
    group_by: [l_shipmode]
    columns:
      high_line_count: count(*) filter (where o_orderpriority in ('1-URGENT', '2-HIGH'))
      low_line_count: count(*) filter (where o_orderpriority not in ('1-URGENT', '2-HIGH'))
  result:
    type: sort
    input: counts
    by: [l_shipmode]
