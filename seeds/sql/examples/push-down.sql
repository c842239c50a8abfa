-- Outer conditions are pushed into subqueries that cannot be merged.
CREATE TABLE users(id INTEGER PRIMARY KEY, name TEXT, age INT, score REAL);
INSERT INTO users VALUES (1,'Ann',31,8.5),(2,'Bob',25,NULL),(3,'Cy',31,6);
SELECT * FROM (SELECT age, count(*) AS n FROM users GROUP BY age) WHERE age > 26 AND n > 1;
SELECT * FROM (SELECT id FROM users UNION SELECT age FROM users) WHERE id < 30;
SELECT * FROM (SELECT age, rank() OVER (PARTITION BY age ORDER BY id) FROM users) WHERE age = 31;
SELECT * FROM users u LEFT JOIN (SELECT DISTINCT age FROM users) s ON s.age = 25;
