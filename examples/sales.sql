-- Fifty million made-up orders, totalled by city.
-- Run it, and then run it again with --set top=3, or edit the last query.
-- name: sales-sql
SET VARIABLE top = 5;
SET VARIABLE since = DATE '2026-07-01';

CREATE VIEW orders AS
SELECT (i * 48271 % 2147483647) * 16807 % 2147483647 AS noise,
       noise % 7 % 6 AS store,
       DATE '2026-01-01' + CAST(noise // 7 % 365 AS INTEGER) AS day,
       CAST(noise % 19999 AS DECIMAL(9, 0)) * 0.01 AS amount
FROM range(50_000_000) AS ids(i);

CREATE VIEW stores(store, city) AS
VALUES (0, 'Lisbon'), (1, 'Oslo'), (2, 'Kraków'), (3, 'Turin'), (4, 'Ghent'), (5, 'Cork');

WITH daily AS (
  SELECT city, day, count(*) AS orders, sum(amount) AS revenue
  FROM orders JOIN stores USING (store)
  GROUP BY ALL
)
SELECT city, sum(orders) AS orders, sum(revenue) AS revenue, max(revenue) AS best_day
FROM daily
WHERE day >= $since
GROUP BY city
ORDER BY revenue DESC
LIMIT $top;
