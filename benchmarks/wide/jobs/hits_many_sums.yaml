x-sql: |
  select sum(width)::bigint s1, sum(height)::bigint s2, sum(depth)::bigint s3, sum(age)::bigint s4, sum(income)::bigint s5,
  sum(dns_ms)::bigint s6, sum(connect_ms)::bigint s7, sum(response_ms)::bigint s8, sum(load_ms)::bigint s9, sum(width + 1)::bigint s10,
  sum(width * 2)::bigint s11, sum(dns_ms + connect_ms)::bigint s12 from hits
params: {data: ../../data/wide-large, out: ../../data/result.parquet}
operators:
  hits: {type: read_parquet, path: "${data}/hits.parquet"}
  totals:
    type: aggregate
    input: hits
    columns:
      s1: sum(width)
      s2: sum(height)
      s3: sum(depth)
      s4: sum(age)
      s5: sum(income)
      s6: sum(dns_ms)
      s7: sum(connect_ms)
      s8: sum(response_ms)
      s9: sum(load_ms)
      s10: sum(width + 1)
      s11: sum(width * 2)
      s12: sum(dns_ms + connect_ms)
  written: {type: write_parquet, input: totals, path: "${out}"}
