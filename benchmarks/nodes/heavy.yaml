# Every other order is of one customer, and each order has a customer.
name: heavy-key
params: {rows: 1000, keys: 50}
operators:
  numbers: {type: range, count: $rows}
  orders: {type: derive, input: numbers, columns: {customer: "case when i % 2 = 0 then 7 else i * 7919 % $keys end"}}
  ids: {type: range, count: $keys}
  customers: {type: derive, input: ids, columns: {id: i, one: i // $keys + 1}}
  named: {type: select, input: customers, drop: i}
  joined: {type: join, left: orders, right: named, keys: {customer: id}}
  result: {type: aggregate, input: joined, columns: {rows: sum(one), total: sum(i)}}
