-- DISTINCT and FILTER inside aggregates.
CREATE TABLE orders(id INTEGER PRIMARY KEY, user_id INT, item TEXT, price REAL, day TEXT);
INSERT INTO orders VALUES (1,1,'pen',2.5,'2024-01-05'),(2,1,'ink',9,'2024-02-29'),(3,4,'pen',NULL,NULL);
SELECT count(DISTINCT item), sum(DISTINCT user_id), count(*) FILTER (WHERE price > 3), max(id) FILTER (WHERE item = 'pen'), day FROM orders;
CREATE INDEX by_user ON orders(user_id, item);
SELECT count(DISTINCT user_id) FROM orders;
SELECT count(DISTINCT id) FROM orders;
SELECT user_id, count(DISTINCT item) FROM orders GROUP BY user_id;
SELECT item, min(price) FILTER (WHERE id > 1), day FROM orders GROUP BY item;
