-- ORDER BY inside scalar, IN and FROM subqueries.
CREATE TABLE users(id INTEGER PRIMARY KEY, name TEXT, age INT, score REAL);
INSERT INTO users VALUES (1,'Ann',31,8.5),(2,'Bob',25,NULL),(3,'Cy',31,6);
SELECT (SELECT name FROM users ORDER BY score LIMIT 1 OFFSET 1), 25 IN (SELECT age FROM users ORDER BY name LIMIT 2);
SELECT * FROM users CROSS JOIN (SELECT age, name FROM users ORDER BY score, name LIMIT 2);
SELECT * FROM users CROSS JOIN (SELECT age FROM users UNION SELECT 1 ORDER BY 1 LIMIT 2);
SELECT (SELECT age, name FROM users ORDER BY score DESC) = (31, 'Ann');
