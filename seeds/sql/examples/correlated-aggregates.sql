-- Aggregates that belong to an outer query.
CREATE TABLE users(id INTEGER PRIMARY KEY, name TEXT, age INT, score REAL);
INSERT INTO users VALUES (1,'Ann',31,8.5),(2,'Bob',25,NULL),(3,'Cy',31,6);
CREATE TABLE orders(id INTEGER PRIMARY KEY, user_id INT, item TEXT, price REAL, day TEXT);
INSERT INTO orders VALUES (1,1,'pen',2.5,'2024-01-05'),(2,1,'ink',9,'2024-02-29'),(3,4,'pen',NULL,NULL);
SELECT (SELECT sum(age + (SELECT max(price) FROM orders))) FROM users;
SELECT age, (SELECT count(*) FROM orders WHERE price < max(users.score)) FROM users GROUP BY age;
SELECT (SELECT max(age) FILTER (WHERE EXISTS (SELECT 1 FROM orders o WHERE o.id = users.id))) FROM users;
SELECT age, (SELECT max(score) + rank() OVER (ORDER BY age) FROM orders) FROM users GROUP BY age;
