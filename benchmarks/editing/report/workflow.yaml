# Revenue and late deliveries by period and way of shipping, from a CSV file whose types are inferred.
name: report
params:
  data: ../../data/tpch-sf1
operators:
  lineitem:
    type: read_csv
    path: ${data}/lineitem.csv
    columns: [l_quantity, l_extendedprice, l_discount, l_returnflag, l_shipdate, l_commitdate, l_receiptdate, l_shipmode]
  shipped:
    type: filter
    input: lineitem
    where: l_shipdate >= date '1995-01-01'
  priced:
    type: derive
    input: shipped
    columns:
      period: year(l_shipdate)
      amount: l_extendedprice * (1 - l_discount)
      days_late: l_receiptdate - l_commitdate
  kept:
    type: filter
    input: priced
    where: l_returnflag <> 'R'
  totals:
    type: aggregate
    input: kept
    group_by: [period, l_shipmode]
    columns:
      lines: count(*)
      units: sum(l_quantity)
      revenue: sum(amount)
      late: sum(case when days_late > 0 then 1 else 0 end)
  rates:
    type: derive
    input: totals
    columns:
      late_share: late / lines
  ranked:
    type: sort
    input: rates
    by: [period, l_shipmode]
  result:
    type: limit
    input: ranked
    count: 20
