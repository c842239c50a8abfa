-- RIGHT JOIN.
CREATE TABLE users(id INTEGER PRIMARY KEY, name TEXT, age INT, score REAL);
INSERT INTO users VALUES (1,'Ann',31,8.5),(2,'Bob',25,NULL),(3,'Cy',31,6);
CREATE TABLE orders(id INTEGER PRIMARY KEY, user_id INT, item TEXT, price REAL, day TEXT);
INSERT INTO orders VALUES (1,1,'pen',2.5,'2024-01-05'),(2,1,'ink',9,'2024-02-29'),(3,4,'pen',NULL,NULL);
SELECT name, item FROM users u RIGHT JOIN orders o ON o.user_id = u.id WHERE price > 1 ORDER BY o.id;
SELECT * FROM users a JOIN users b USING (id) RIGHT OUTER JOIN orders USING (id) WHERE id > 0;
CREATE INDEX by_user ON orders(user_id);
SELECT user_id FROM (SELECT * FROM users WHERE age > 30) u RIGHT JOIN orders ON user_id = u.id OR user_id = age;
