-- Sorting many integer, text and mixed keys.
CREATE TABLE numbers(v, t);
WITH n(i) AS (SELECT 1 UNION ALL SELECT i+1 FROM n LIMIT 90) INSERT INTO numbers SELECT (i * 37 % 19 - 9) << (i % 8 * 8), 'k' || (i * 7 % 13) FROM n;
SELECT * FROM numbers ORDER BY v, t;
SELECT * FROM numbers ORDER BY t DESC, v;
SELECT * FROM numbers ORDER BY v % 2 DESC, v / 3.0;
SELECT * FROM numbers ORDER BY iif(v > 0, t, v) LIMIT 5;
CREATE UNIQUE INDEX by_both ON numbers(t DESC, v) WHERE v > 0;
