x-sql: |
  select kind, max(share) m from (select kind, amount / sum(amount) over (partition by shop) as share from events) group by all
params: {data: ../../data/wide-large, out: ../../data/result.parquet}
operators:
  events: {type: read_parquet, path: "${data}/events.parquet"}
  shares: {type: window, input: events, partition_by: shop, columns: {share: amount / sum(amount)}}
  totals: {type: aggregate, input: shares, group_by: kind, columns: {m: max(share)}}
  written: {type: write_parquet, input: totals, path: "${out}"}
