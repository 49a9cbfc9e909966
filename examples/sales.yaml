# Fifty million made-up orders, totalled by city.
# Run it, and then run it again with --set top=3, or edit one of the last operators.
name: sales
params:
  top: 5
  since: 2026-07-01
operators:
  ids:
    type: range
    count: 50_000_000
  orders:
    type: derive
    input: ids
    columns:
      noise: (i * 48271 % 2147483647) * 16807 % 2147483647
      store: noise % 7 % 6
      day: date '2026-01-01' + noise // 7 % 365
      amount: cast(noise % 19999 as decimal(9,0)) * 0.01
  stores:
    type: values
    columns: {store: int, city: text}
    rows: [[0, Lisbon], [1, Oslo], [2, Kraków], [3, Turin], [4, Ghent], [5, Cork]]
  located:
    type: join
    left: orders
    right: stores
    keys: [store]
  daily:
    type: aggregate
    input: located
    group_by: [city, day]
    columns:
      orders: count(*)
      revenue: sum(amount)
  recent:
    type: filter
    input: daily
    where: day >= $since
  by_city:
    type: aggregate
    input: recent
    group_by: [city]
    columns:
      orders: sum(orders)
      revenue: sum(revenue)
      best_day: max(revenue)
  ranked:
    type: sort
    input: by_city
    by: [revenue desc]
  result:
    type: limit
    input: ranked
    count: $top
