-- Rows that several branches of an OR find are returned once.
CREATE TABLE numbers(a, b, c, d);
CREATE INDEX by_a ON numbers(a);
CREATE INDEX by_b ON numbers(b);
CREATE INDEX by_c ON numbers(c);
WITH n(i) AS (SELECT 1 UNION ALL SELECT i+1 FROM n LIMIT 40) INSERT INTO numbers SELECT i % 7, 40 - i, i % 5, i FROM n;
SELECT count(d) FROM numbers WHERE a IN (1, 2) OR b BETWEEN 5 AND 20 OR c IN (1, 3) OR a = 6 OR b = 30 OR c = 0;
DELETE FROM numbers WHERE b > 20 AND d IN (SELECT d FROM numbers);
SELECT d FROM numbers WHERE (a = 1 OR b = 2) AND d IN (SELECT c FROM numbers) AND c IN (1, 2, 3);
