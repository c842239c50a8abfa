-- Named windows that build on each other, and windows over aggregates.
CREATE TABLE orders(id INTEGER PRIMARY KEY, user_id INT, item TEXT, price REAL, day TEXT);
INSERT INTO orders VALUES (1,1,'pen',2.5,'2024-01-05'),(2,1,'ink',9,'2024-02-29'),(3,4,'pen',NULL,NULL);
SELECT sum(price) FILTER (WHERE id > 1) OVER (b ROWS UNBOUNDED PRECEDING), count(*) OVER a FROM orders WINDOW a AS (PARTITION BY item), b AS (a ORDER BY day);
SELECT item, sum(count(*)) OVER (ORDER BY max(price)), (SELECT item || 'x') FROM orders GROUP BY item;
CREATE VIEW ranked AS SELECT id, rank() OVER w FROM orders WINDOW w AS (PARTITION BY 1 ORDER BY (SELECT price));
SELECT * FROM ranked;
SELECT id AS window, item AS over, price AS filter FROM orders;
