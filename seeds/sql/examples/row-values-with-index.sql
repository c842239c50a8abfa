-- Row values as index bounds and IN keys.
CREATE TABLE orders(id INTEGER PRIMARY KEY, user_id INT, item TEXT, price REAL, day TEXT);
INSERT INTO orders VALUES (1,1,'pen',2.5,'2024-01-05'),(2,1,'ink',9,'2024-02-29'),(3,4,'pen',NULL,NULL);
CREATE INDEX by_user ON orders(user_id, item, price);
SELECT id FROM orders WHERE (user_id, item) > (1, 'ink') AND (user_id, item, price) <= (4, 'pen', 3) ORDER BY user_id DESC;
SELECT id FROM orders WHERE (item, user_id) IN (SELECT item, user_id FROM orders ORDER BY 1);
SELECT id FROM orders WHERE (user_id, day) IN (SELECT 1, '2024-01-05' UNION ALL SELECT 4, NULL);
SELECT id FROM orders WHERE (id, price) > (1, 0) AND (user_id, item) IS (1, 'ink');
SELECT id FROM orders WHERE (user_id, item) >= (SELECT 1, 'pen');
