-- The filters of a star join are tested before any look-up.
CREATE TABLE sales(a INT, b INT, c INT);
CREATE TABLE items(id INTEGER PRIMARY KEY, code INT UNIQUE, kind);
WITH n(i) AS (SELECT 1 UNION ALL SELECT i+1 FROM n LIMIT 150) INSERT INTO sales SELECT i % 9, i % 7, i % 5 FROM n;
WITH n(i) AS (SELECT 1 UNION ALL SELECT i+1 FROM n LIMIT 9) INSERT INTO items SELECT i, i, i % 3 FROM n;
ANALYZE;
SELECT count(*) FROM sales, items x, items y, items z WHERE x.id = a AND y.code = b AND z.id = c AND x.kind = 1 AND y.kind = 1 AND z.kind = 1;
