-- The planner builds an index of its own for a join.
CREATE TABLE users(id INTEGER PRIMARY KEY, name TEXT, age INT, score REAL);
INSERT INTO users VALUES (1,'Ann',31,8.5),(2,'Bob',25,NULL),(3,'Cy',31,6);
CREATE TABLE orders(id INTEGER PRIMARY KEY, user_id INT, item TEXT, price REAL, day TEXT);
INSERT INTO orders VALUES (1,1,'pen',2.5,'2024-01-05'),(2,1,'ink',9,'2024-02-29'),(3,4,'pen',NULL,NULL);
SELECT * FROM users JOIN orders ON item = name AND price > 1 AND day IS NOT NULL;
SELECT * FROM users LEFT JOIN (SELECT user_id, sum(price) AS spent FROM orders GROUP BY 1) ON user_id = age;
SELECT * FROM users CROSS JOIN (SELECT DISTINCT item FROM orders) WHERE item = name;
SELECT (SELECT day FROM orders WHERE price = score) FROM users;
PRAGMA automatic_index = OFF;
