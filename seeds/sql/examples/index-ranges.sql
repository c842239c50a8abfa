-- Equalities and ranges on a multi-column index.
CREATE TABLE orders(id INTEGER PRIMARY KEY, user_id INT, item TEXT, price REAL, day TEXT);
INSERT INTO orders VALUES (1,1,'pen',2.5,'2024-01-05'),(2,1,'ink',9,'2024-02-29'),(3,4,'pen',NULL,NULL);
CREATE INDEX by_user ON orders(user_id, item DESC, price);
SELECT price FROM orders WHERE user_id = 1 AND item BETWEEN 'a' AND 'j';
SELECT day FROM orders WHERE user_id = 1 AND item = 'pen' AND price < 5 ORDER BY price DESC;
SELECT id FROM orders WHERE user_id IS NULL AND item > 'a';
SELECT id FROM orders WHERE 4 >= user_id AND user_id IS NOT NULL;
SELECT id FROM orders WHERE user_id = 1 AND item = 'ink' AND price = 9 AND id > 1;
