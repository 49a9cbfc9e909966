x-sql: |
  select region, sum(cast(substring(sku, 4) as bigint))::bigint a, sum(cast(cast(amount as text) as double)) b, max(strptime(strftime(seen,
  '%d/%m/%Y %H:%M'), '%d/%m/%Y %H:%M')) c from recent group by all
params: {data: ../../data/held-out-large, out: ../../data/result.parquet}
operators:
  recent: {type: read_parquet, path: "${data}/recent.parquet"}
  totals:
    type: aggregate
    input: recent
    group_by: region
    columns:
      a: sum(cast(substring(sku, 4) as bigint))
      b: sum(cast(cast(amount as text) as double))
      c: max(strptime(strftime(seen, '%d/%m/%Y %H:%M'), '%d/%m/%Y %H:%M'))
  written: {type: write_parquet, input: totals, path: "${out}"}
