create macro pick(i, salt, n) as (hash(hash(i, salt + 1000 * ${seed})) % n::ubigint)::bigint;
create macro skewed(i, salt, n) as floor(pow(n, pick(i, salt, 1000000000) / 1e9))::bigint - 1;
create macro sometimes(i, salt, percent, x) as if(pick(i, salt, 100) < percent, x, null);
create macro part(share) as ceil(${rows} * share)::bigint;
create macro word(n) as ['ka', 'lo', 'mé', 'tur', 'san', 'vi', 'dor', 'ne', 'pra', 'zu', 'fel'][1 + n % 11]
  || ['', 'ri', 'ton', 'ba', 'sk', 'le', 'mon', 'da', 'x', 'gu', 'ø', 'st', 'ny'][1 + n // 11 % 13] || translate((n // 143)::text, '0123456789', 'aeiounrstl');

create table events as select i id, (hash(pick(i, 1, part(0.18))) >> 1)::bigint visitor, pick(i, 2, part(0.02)) shop, pick(i, 3, 100) region,
  'kind' || pick(i, 4, 40) kind, 'sku' || lpad(pick(i, 5, part(0.06))::text, 9, '0') sku,
  'https://' || ['www.', '', 'm.'][1 + pick(i, 6, 3)] || 'site' || floor(pow(pick(i, 7, 1000), 2) / 500)::int || '.example/'
    || left(md5(pick(i, 8, part(0.14))::text), 14) || '?page=' || pick(i, 9, 4) url,
  if(pick(i, 10, 5) = 0, 'cheap Flights to city ' || pick(i, 11, part(0.04)), '') phrase,
  pick(i, 12, 10000000) / 977::double amount, sometimes(i, 13, 90, pick(i, 14, 50)) qty,
  timestamp '2025-01-01' + to_seconds(i * 6 + pick(i, 15, 50)) seen
  from range(${rows}) t(i);
copy events to 'events.parquet';
copy (from events where id < part(0.3)) to 'events.csv';
copy (from events where id < part(0.3)) to 'events.csv.gz';
copy (from events where id < part(0.2)) to 'events.csv.zst';
copy (select id, kind, amount, seen, {'url': url, 'shop': shop} ctx, [region, qty] tags from events where id < part(0.2)) to 'events.jsonl' (format json);
copy (select id, kind, sku, amount, qty from events where id < part(0.1)) to 'events.json.gz' (format json, array true);
copy (select id, to_json({'url': url, 'shop': shop})::text doc from events where id < part(0.4)) to 'docs.parquet';
copy (select *, id // 500 part from events where id < part(0.1)) to 'many' (format parquet, partition_by part);
copy (select id, amount * 2 paid, md5(id::text) token from events order by hash(id, ${seed}) limit part(0.9)) to 'paid.parquet';
copy (select 'sku' || lpad(i::text, 9, '0') sku, 'brand ' || pick(i, 20, 900) brand, md5(i::text) note, pick(i, 21, 500) weight
  from range(part(0.06)) t(i)) to 'items.parquet';
copy (select i region, 'region ' || i as name from range(100) t(i)) to 'regions.parquet';
copy (select i shop, 'Shop ' || word(i) shop_name, 'country ' || skewed(i, 22, 60) country from range(part(0.02)) t(i)) to 'shops.parquet';
copy (select i band, i * 20e0 low, i * 20e0 + 20 high from range(500) t(i)) to 'bands.parquet';

copy (from events where id < part(0.1)) to 'recent.parquet';
copy (from events where id < part(0.2)) to 'zstd.parquet' (compression zstd);
copy (from events where id < part(0.2)) to 'gzip.parquet' (compression gzip);
copy (from events where id < part(0.2)) to 'lz4.parquet' (compression lz4_raw);
copy (from events where id < part(0.2)) to 'plain.parquet' (compression uncompressed);

copy (select sometimes(i, 30, 95, 'id' || lpad(pick(i, 31, 100)::text, 3, '0')) id1, 'id' || lpad(pick(i, 32, 100)::text, 3, '0') id2,
  'id' || lpad(pick(i, 33, part(0.01))::text, 10, '0') id3, pick(i, 34, 100)::int id4, sometimes(i, 35, 95, pick(i, 36, 100)::int) id5,
  pick(i, 37, part(0.01))::int id6, 1 + pick(i, 38, 5)::int v1, sometimes(i, 39, 95, 1 + pick(i, 40, 15)::int) v2,
  sometimes(i, 41, 95, pick(i, 42, 100000000) / 1e6) v3
  from range(${rows}) t(i)) to 'groups.parquet';
copy (select (i // 10)::int id6, (i % 10 * 10 + pick(i, 43, 10))::int id4, pick(i, 44, 100000000) / 1e6 w from range(part(0.09)) t(i)) to 'pairs.parquet';

create table hits as select (hash(i, ${seed}) >> 1)::bigint watch_id, (hash(skewed(i, 50, part(0.2))) >> 1)::bigint user_id, skewed(i, 51, 5000)::int counter_id,
  timestamp '2025-07-01' + to_seconds(i * 2592000 // part(0.4) + pick(i, 52, 600)) event_time, event_time::date event_date,
  skewed(i, 53, part(0.1)) page,
  'https://' || word(page % 3000) || '.example/' || word(page // 7) || '/' || left(md5(page::text), 4 + page % 28) || if(page % 3 = 0, '?from=search&q=' || word(page), '') url,
  word(page % 500) || ' ' || word(page // 3) || ', "' || word(page % 9973) || '" and ' || word(page % 71) || if(page % 17 = 0, ' - Search results', ' | News') title,
  sometimes(i, 54, 70, 'https://' || word(skewed(i, 55, 2000)) || '.example/' || word(skewed(i, 56, part(0.05)))) referer,
  if(pick(i, 57, 100) < 15, word(skewed(i, 58, 20000)) || ' ' || word(skewed(i, 59, 300)), '') search_phrase,
  skewed(i, 60, 30)::smallint search_engine, skewed(i, 61, 3000)::int region_id, pick(i, 62, 2000000000)::int client_ip,
  skewed(i, 63, 40)::smallint os, skewed(i, 64, 80)::smallint browser, skewed(i, 65, 120)::smallint browser_version,
  (320 + 16 * skewed(i, 66, 150))::smallint width, (240 + 12 * skewed(i, 67, 120))::smallint height, (8 * (1 + pick(i, 68, 4)))::smallint depth,
  pick(i, 69, 100) < 30 is_mobile, if(is_mobile, 'model ' || word(skewed(i, 70, 200)), '') phone_model,
  pick(i, 71, 100) < 8 is_refresh, pick(i, 72, 100) < 5 is_link, pick(i, 73, 100) < 1 is_download,
  if(pick(i, 74, 100) < 3, pick(i, 75, 20), 0)::smallint ad_engine, (skewed(i, 76, 10) - 1)::smallint traffic_source,
  sometimes(i, 77, 60, 16 + pick(i, 78, 60))::smallint age, pick(i, 79, 3)::smallint sex, skewed(i, 80, 5)::smallint income,
  ['en', 'de', 'fr', 'es', 'ja', 'pt', 'ru', 'zh'][1 + skewed(i, 81, 9)] lang, 'country ' || skewed(i, 82, 200) country,
  skewed(i, 83, 2000)::int dns_ms, skewed(i, 84, 5000)::int connect_ms, skewed(i, 85, 30000)::int response_ms, sometimes(i, 86, 80, skewed(i, 87, 60000))::int load_ms,
  [200, 304, 302, 404, 500][1 + skewed(i, 88, 6)] status, sometimes(i, 89, 10, 'campaign ' || skewed(i, 90, 400)) campaign,
  (pick(i, 91, 5000000) / 100)::decimal(12, 2) price, (pick(i, 92, 30) / 100)::decimal(4, 2) discount, pick(i, 93, 1000000) / 1e6 score
  from range(part(0.4)) t(i);
copy hits to 'hits.parquet';
copy (from hits limit part(0.05)) to 'hits.csv';

create table sentences as select i, upper(word(i % 50)) || ' ' || string_agg(word(skewed(i * 16 + j, 100, 50000)), ' ' order by j) || '.' sentence
  from range(part(0.01)) t(i), range(12) u(j) group by i;
copy (select r id, 1 + pick(r, 101, 5) stars, strftime(timestamp '2020-01-01' + to_seconds(pick(r, 102, 150000000)), '%d/%m/%Y %H:%M:%S') posted,
  string_agg(sentence, ' ' order by j) body
  from range(part(0.04)) t(r), range(24) u(j), sentences where j <= skewed(r, 103, 24) and i = pick(r * 24 + j, 104, part(0.01)) group by r order by r) to 'reviews.parquet'
