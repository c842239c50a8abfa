-- Joins in parentheses.
CREATE TABLE users(id INTEGER PRIMARY KEY, name TEXT, age INT, score REAL);
INSERT INTO users VALUES (1,'Ann',31,8.5),(2,'Bob',25,NULL),(3,'Cy',31,6);
CREATE TABLE orders(id INTEGER PRIMARY KEY, user_id INT, item TEXT, price REAL, day TEXT);
INSERT INTO orders VALUES (1,1,'pen',2.5,'2024-01-05'),(2,1,'ink',9,'2024-02-29'),(3,4,'pen',NULL,NULL);
SELECT * FROM users a LEFT JOIN (orders o JOIN users b ON b.id = o.user_id) ON a.id = b.id;
SELECT id, b.name, o.* FROM users a JOIN (users b FULL JOIN orders o USING (id)) USING (id);
SELECT * FROM (users), (orders) AS o, (users u NATURAL JOIN orders) AS both_tables;
SELECT * FROM (users JOIN orders USING (id));
