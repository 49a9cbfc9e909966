x-sql: |
  select kind, count(*) n from events semi join (from events where phrase <> '' and qty > 40) using (visitor) group by all
x-polars: |
  events.join(events.filter(col("phrase") != "", col("qty") > 40), on="visitor", how="semi").group_by("kind").agg(n=pl.len())
params: {data: ../../data/wide-large, out: ../../data/result.parquet}
operators:
  events: {type: read_parquet, path: "${data}/events.parquet"}
  searches: {type: filter, input: events, where: phrase <> '' and qty > 40}
  joined: {type: join, left: events, right: searches, kind: semi, keys: visitor}
  totals: {type: aggregate, input: joined, group_by: kind, columns: {n: count(*)}}
  written: {type: write_parquet, input: totals, path: "${out}"}
