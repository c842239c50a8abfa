-- Recursive queries with queues, ordering and cycles.
CREATE TABLE links(a, b);
INSERT INTO links VALUES (1,2),(2,3),(3,1),(2,4);
WITH RECURSIVE seen(x) AS (SELECT 1 UNION SELECT b FROM links, seen WHERE a = x UNION SELECT a FROM links, seen WHERE b = x) SELECT * FROM seen;
WITH RECURSIVE walk(x, depth) AS (VALUES (1, 0) UNION ALL SELECT b, depth + 1 FROM walk JOIN links ON a = x ORDER BY 2 DESC LIMIT 6 OFFSET 1) SELECT * FROM walk;
WITH RECURSIVE n(i) AS (SELECT 1 UNION SELECT i % 4 + 1 FROM n ORDER BY 1) SELECT sum(i) FROM n;
