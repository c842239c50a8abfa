-- DELETE by rowid, by index and of everything.
CREATE TABLE orders(id INTEGER PRIMARY KEY, user_id INT, item TEXT, price REAL, day TEXT);
INSERT INTO orders VALUES (1,1,'pen',2.5,'2024-01-05'),(2,1,'ink',9,'2024-02-29'),(3,4,'pen',NULL,NULL);
CREATE INDEX by_item ON orders(item, price);
CREATE INDEX by_day ON orders(item, day);
DELETE FROM orders WHERE id = 3;
DELETE FROM orders WHERE item = 'ink' AND price > 1;
DELETE FROM orders WHERE id IN (SELECT max(id) + 1 FROM orders) OR item = 'x';
DELETE FROM orders;
