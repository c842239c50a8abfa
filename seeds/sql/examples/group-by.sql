-- GROUP BY and HAVING, sorted and by index.
CREATE TABLE orders(id INTEGER PRIMARY KEY, user_id INT, item TEXT, price REAL, day TEXT);
INSERT INTO orders VALUES (1,1,'pen',2.5,'2024-01-05'),(2,1,'ink',9,'2024-02-29'),(3,4,'pen',NULL,NULL);
SELECT item, user_id % 2 AS odd, sum(price) FROM orders GROUP BY item, odd HAVING count(*) > 0 AND item <> 'x' ORDER BY 3 DESC;
SELECT DISTINCT item FROM orders GROUP BY 1, price ORDER BY item DESC, price;
CREATE INDEX by_item ON orders(item, price);
SELECT item, avg(price), count(*) FROM orders GROUP BY item ORDER BY item LIMIT 1;
SELECT price, item FROM orders GROUP BY price, item ORDER BY price, item;
SELECT count(*) FROM orders HAVING count(*) > 1;
