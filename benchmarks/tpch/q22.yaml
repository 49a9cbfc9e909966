# TPC-H query 22: customers in seven countries who have a balance above the average and have never ordered.
name: tpch-q22
params:
  data: ../data/tpch-sf1
operators:
  customer:
    type: read_parquet
    path: ${data}/customer.parquet
  orders:
    type: read_parquet
    path: ${data}/orders.parquet
  coded:
    type: derive
    input: customer
    columns:
      cntrycode: substring(c_phone, 1, 2)
  chosen:
    type: filter
    input: coded
    where: cntrycode in ('13', '31', '23', '29', '30', '18', '17')
  in_credit:
    type: filter
    input: chosen
    where: c_acctbal > 0.00
  overall:
    type: aggregate
    input: in_credit
    columns:
      average: avg(c_acctbal)
  wealthy:
    type: join
    kind: semi
    left: chosen
    right: overall
    where: c_acctbal > average
  idle:
    type: join
    kind: anti
    left: wealthy
    right: orders
    keys: {c_custkey: o_custkey}
  totals:
    type: aggregate
    input: idle
    group_by: [cntrycode]
    columns:
      numcust: count(*)
      totacctbal: sum(c_acctbal)
  result:
    type: sort
    input: totals
    by: [cntrycode]
