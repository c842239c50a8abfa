-- The built-in aggregate functions.
CREATE TABLE orders(id INTEGER PRIMARY KEY, user_id INT, item TEXT, price REAL, day TEXT);
INSERT INTO orders VALUES (1,1,'pen',2.5,'2024-01-05'),(2,1,'ink',9,'2024-02-29'),(3,4,'pen',NULL,NULL);
SELECT count(*), count(price), sum(price), sum(id), total(item), avg(price), min(item), max(day), group_concat(item), group_concat(id, NULL), group_concat(id, item) FROM orders;
SELECT sum(price), avg(price), total(price), max(id), group_concat(item), item FROM orders WHERE 0;
SELECT count(*) FROM orders;
SELECT item, max(price) FROM orders;
