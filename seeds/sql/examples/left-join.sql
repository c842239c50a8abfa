-- LEFT JOIN, and the cases in which it is simplified or dropped.
CREATE TABLE users(id INTEGER PRIMARY KEY, name TEXT, age INT, score REAL);
INSERT INTO users VALUES (1,'Ann',31,8.5),(2,'Bob',25,NULL),(3,'Cy',31,6);
CREATE TABLE orders(id INTEGER PRIMARY KEY, user_id INT, item TEXT, price REAL, day TEXT);
INSERT INTO orders VALUES (1,1,'pen',2.5,'2024-01-05'),(2,1,'ink',9,'2024-02-29'),(3,4,'pen',NULL,NULL);
CREATE INDEX by_user ON orders(user_id);
SELECT * FROM users u LEFT JOIN orders o ON o.user_id = u.id AND u.age > 30 WHERE o.id IS NULL;
SELECT * FROM users u LEFT OUTER JOIN orders o ON o.user_id = u.id WHERE o.price + 1 > 2 AND (item = 'a' OR item BETWEEN 'b' AND 'z');
SELECT item FROM orders o LEFT JOIN users u ON u.id = o.user_id;
SELECT * FROM users LEFT JOIN orders ON 0 WHERE NOT (price > 1 AND day < 2);
