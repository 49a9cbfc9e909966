# TPC-H query 12: a year's late deliveries by mail and by ship, counted apart for urgent orders and others.
name: tpch-q12
params:
  data: ../data/tpch-sf1
operators:
  orders:
    type: read_parquet
    path: ${data}/orders.parquet
  lineitem:
    type: read_parquet
    path: ${data}/lineitem.parquet
  with_lines:
    type: join
    left: orders
    right: lineitem
    keys: {o_orderkey: l_orderkey}
  late:
    type: filter
    input: with_lines
    where: >-
      l_shipmode in ('MAIL', 'SHIP')
      and l_commitdate < l_receiptdate
      and l_shipdate < l_commitdate
      and l_receiptdate >= date '1994-01-01'
      and l_receiptdate < date '1995-01-01'
  counts:
    type: aggregate
    input: late
    group_by: [l_shipmode]
    columns:
      high_line_count: sum(case when o_orderpriority = '1-URGENT' or o_orderpriority = '2-HIGH' then 1 else 0 end)
      low_line_count: sum(case when o_orderpriority <> '1-URGENT' and o_orderpriority <> '2-HIGH' then 1 else 0 end)
  result:
    type: sort
    input: counts
    by: [l_shipmode]
