-- Conditions that do or do not turn an outer join into an inner one.
CREATE TABLE users(id INTEGER PRIMARY KEY, name TEXT, age INT, score REAL);
INSERT INTO users VALUES (1,'Ann',31,8.5),(2,'Bob',25,NULL),(3,'Cy',31,6);
CREATE TABLE orders(id INTEGER PRIMARY KEY, user_id INT, item TEXT, price REAL, day TEXT);
INSERT INTO orders VALUES (1,1,'pen',2.5,'2024-01-05'),(2,1,'ink',9,'2024-02-29'),(3,4,'pen',NULL,NULL);
SELECT name FROM users LEFT JOIN orders ON user_id = users.id WHERE NOT (price > 1 AND item = 'a') AND price BETWEEN 1 AND 9;
SELECT name FROM users LEFT JOIN orders ON user_id = users.id AND item LIKE 'p%' AND price BETWEEN 1 AND 2 WHERE CASE WHEN price THEN 1 END OR day IN (1, 2);
SELECT * FROM (SELECT name, one FROM users LEFT JOIN (SELECT 1 AS one, user_id FROM (SELECT * FROM orders)) ON user_id = id) WHERE one IS NULL;
SELECT o.rowid, x FROM users LEFT JOIN orders o ON 0 LEFT JOIN (SELECT DISTINCT day AS x FROM orders) ON 0;
