x-sql: |
  select word, count(*) n from (select unnest(string_split(body, ' ')) word from reviews where stars > 3) group by all
x-polars: |
  reviews.filter(col("stars") > 3).select(word=col("body").str.split(" ").explode()).group_by("word").agg(n=pl.len())
params: {data: ../../data/wide-large, out: ../../data/result.parquet}
operators:
  reviews: {type: read_parquet, path: "${data}/reviews.parquet"}
  good: {type: filter, input: reviews, where: stars > 3}
  lists: {type: derive, input: good, columns: {word: "string_split(body, ' ')"}}
  words: {type: explode, input: lists, column: word}
  totals: {type: aggregate, input: words, group_by: word, columns: {n: count(*)}}
  written: {type: write_parquet, input: totals, path: "${out}"}
