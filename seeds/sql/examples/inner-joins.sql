-- Comma, ON, USING, NATURAL and CROSS joins.
CREATE TABLE users(id INTEGER PRIMARY KEY, name TEXT, age INT, score REAL);
INSERT INTO users VALUES (1,'Ann',31,8.5),(2,'Bob',25,NULL),(3,'Cy',31,6);
CREATE TABLE orders(id INTEGER PRIMARY KEY, user_id INT, item TEXT, price REAL, day TEXT);
INSERT INTO orders VALUES (1,1,'pen',2.5,'2024-01-05'),(2,1,'ink',9,'2024-02-29'),(3,4,'pen',NULL,NULL);
SELECT * FROM users u JOIN orders o ON o.user_id = u.id;
SELECT * FROM users INNER JOIN orders USING (id);
SELECT name, item FROM users NATURAL JOIN orders;
SELECT * FROM users a CROSS JOIN orders, users b WHERE a.age = b.age AND b.id = user_id AND a.id = 1;
