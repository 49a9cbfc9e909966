# Revenue by category, from a folder that gets a file each day. Run it, copy incoming/2026-03-08.csv
# into sales/, and run it again: only the new file is read.
name: daily
operators:
  sales:    {type: read_csv, path: sales/*.csv}
  products: {type: read_csv, path: products.csv, types: {price: "decimal(9,2)"}}
  paid:     {type: filter, input: sales, where: status = 'paid'}
  priced:   {type: join, left: paid, right: products, keys: product}
  totals:
    type: aggregate
    input: priced
    group_by: category
    columns:
      orders: count(*)
      revenue: sum(quantity * price)
      latest: max(day)
  result:   {type: sort, input: totals, by: revenue desc, view: true}
  report:   {type: write_csv, input: result, path: report.csv}
