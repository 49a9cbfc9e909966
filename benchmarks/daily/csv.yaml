# Revenue by category and region, from a folder of daily files.
name: daily-csv
params:
  data: .
operators:
  sales:
    type: read_csv
    path: ${data}/sales/*.csv
  products:
    type: read_csv
    path: ${data}/products.csv
  paid:
    type: filter
    input: sales
    where: status = 'paid'
  labelled:
    type: join
    left: paid
    right: products
    keys: product
  totals:
    type: aggregate
    input: labelled
    group_by: [category, region]
    columns:
      orders: count(*)
      units: sum(quantity)
      revenue: sum(quantity * price)
  result:
    type: sort
    input: totals
    by: [category, region]
