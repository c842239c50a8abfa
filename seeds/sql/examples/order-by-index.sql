-- Indexes that give all or part of an order.
CREATE TABLE orders(id INTEGER PRIMARY KEY, user_id INT, item TEXT, price REAL, day TEXT);
INSERT INTO orders VALUES (1,1,'pen',2.5,'2024-01-05'),(2,1,'ink',9,'2024-02-29'),(3,4,'pen',NULL,NULL);
CREATE INDEX by_user ON orders(user_id, price DESC);
SELECT * FROM orders ORDER BY user_id DESC, price;
SELECT * FROM orders ORDER BY user_id, item LIMIT 2;
SELECT * FROM orders ORDER BY user_id, day;
SELECT * FROM orders WHERE user_id IN (1, 4) ORDER BY price DESC LIMIT 1;
SELECT * FROM orders a, orders b WHERE b.id = a.user_id ORDER BY a.id, b.item;
SELECT * FROM orders WHERE user_id = 1 AND price < 5 ORDER BY price, id DESC;
