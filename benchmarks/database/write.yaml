params: {table: copy, file: orders.parquet}
operators:
  orders: {type: read_parquet, path: $file}
  out: {type: write_database, input: orders, url_env: DATABASE_URL, table: $table}
