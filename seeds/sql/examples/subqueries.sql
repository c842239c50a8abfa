-- Scalar, EXISTS and correlated subqueries.
CREATE TABLE users(id INTEGER PRIMARY KEY, name TEXT, age INT, score REAL);
INSERT INTO users VALUES (1,'Ann',31,8.5),(2,'Bob',25,NULL),(3,'Cy',31,6);
CREATE TABLE orders(id INTEGER PRIMARY KEY, user_id INT, item TEXT, price REAL, day TEXT);
INSERT INTO orders VALUES (1,1,'pen',2.5,'2024-01-05'),(2,1,'ink',9,'2024-02-29'),(3,4,'pen',NULL,NULL);
SELECT name, (SELECT sum(price) FROM orders WHERE user_id = users.id), (SELECT item FROM orders ORDER BY price LIMIT 2) FROM users;
SELECT name FROM users u WHERE EXISTS (SELECT DISTINCT 1 FROM orders WHERE user_id = u.id ORDER BY day) OR age IN (SELECT id FROM orders WHERE price > u.score);
SELECT (SELECT max(users.age) FROM orders), (SELECT count(id + age) FROM orders) FROM users;
