-- A long IN list steps through an index instead of seeking.
CREATE TABLE orders(user_id INT, item INT, price);
CREATE INDEX by_user ON orders(user_id, item);
WITH n(i) AS (SELECT 1 UNION ALL SELECT i+1 FROM n LIMIT 60) INSERT INTO orders SELECT i % 3, i, i FROM n;
ANALYZE;
UPDATE sqlite_stat1 SET stat = '1000000 5 1';
ANALYZE sqlite_schema;
SELECT * FROM orders WHERE user_id = 1 AND item IN (1, 2, 4, 5, 55, 58, 70, 80);
SELECT * FROM orders WHERE user_id = 2 AND item IN (SELECT price FROM orders LIMIT 70);
