-- IN drives index look-ups.
CREATE TABLE orders(id INTEGER PRIMARY KEY, user_id INT, item TEXT, price REAL, day TEXT);
INSERT INTO orders VALUES (1,1,'pen',2.5,'2024-01-05'),(2,1,'ink',9,'2024-02-29'),(3,4,'pen',NULL,NULL);
CREATE INDEX by_user ON orders(user_id, item DESC, price);
SELECT id FROM orders WHERE user_id IN (1, 2, 4) AND item IN ('pen', 'ink') ORDER BY user_id DESC;
SELECT id FROM orders WHERE user_id = 1 AND item IN (SELECT item FROM orders) AND price > 1;
SELECT a.id FROM orders a LEFT JOIN orders b ON b.user_id = a.price AND b.item IN ('x', 'y', NULL);
SELECT id FROM orders WHERE user_id IN (SELECT user_id FROM orders) AND item IS NULL;
