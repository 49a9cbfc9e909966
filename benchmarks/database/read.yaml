params: {table: orders}
operators:
  orders: {type: read_database, url_env: DATABASE_URL, table: $table, view: true}
  result: {type: aggregate, input: orders, columns: {rows: count(*), total: sum(id)}}
