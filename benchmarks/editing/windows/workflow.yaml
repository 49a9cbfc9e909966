# How each line compares with the earlier ones of its part, by period and way of shipping.
name: windows
params:
  data: ../../data/tpch-sf1
operators:
  lineitem:
    type: read_parquet
    path: ${data}/lineitem.parquet
  shipped:
    type: filter
    input: lineitem
    where: l_shipdate >= date '1995-01-01'
  history:
    type: window
    input: shipped
    partition_by: l_partkey
    order_by: [l_shipdate, l_orderkey, l_linenumber]
    columns:
      gap: l_shipdate - lag(l_shipdate)
      recent_units: sum(l_quantity) over (rows between 3 preceding and current row)
  judged:
    type: derive
    input: history
    columns:
      period: year(l_shipdate)
      surge: l_quantity * 2 > recent_units
  repeats:
    type: filter
    input: judged
    where: gap <= 60
  totals:
    type: aggregate
    input: repeats
    group_by: [period, l_shipmode]
    columns:
      lines: count(*)
      surges: count_if(surge)
      mean_gap: avg(gap)
  rates:
    type: derive
    input: totals
    columns:
      surge_share: surges / lines
  ranked:
    type: sort
    input: rates
    by: [period, l_shipmode]
  result:
    type: limit
    input: ranked
    count: 20
