params: {table: orders, file: orders.parquet}
operators:
  orders: {type: read_database, url_env: DATABASE_URL, table: $table}
  out: {type: write_parquet, input: orders, path: $file}
