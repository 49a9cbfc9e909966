# Asks a service about each row.
name: service
params: {python: python3, url: "", rows: 100, rate: 1000000}
operators:
  rows: {type: range, count: $rows}
  asked:
    type: python
    input: rows
    file: ask.py
    python: $python
    args: {url: $url}
    adds: {n: int}
    concurrency: 64
    calls_per_second: $rate
  result: {type: aggregate, input: asked, columns: {rows: count(*), total: sum(n)::bigint}}
