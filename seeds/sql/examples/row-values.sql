-- Row values compared with each other and with subqueries.
CREATE TABLE users(id INTEGER PRIMARY KEY, name TEXT, age INT, score REAL);
INSERT INTO users VALUES (1,'Ann',31,8.5),(2,'Bob',25,NULL),(3,'Cy',31,6);
SELECT (age, name) < (31, 'B'), (age, score) = (25, NULL), (id, age) IS NOT (1, 31), (id, age) >= (SELECT 2, 25), (id, score) <> (2, 1) FROM users;
SELECT id FROM users WHERE (age, id) BETWEEN (25, 1) AND (31, 2) AND (id, name) = (SELECT id, name FROM users);
SELECT (age, score) IN (VALUES (25, 1), (31, NULL)), (id, age) NOT IN ((1, 31), (2, 2)), CASE (id, age) WHEN (1, 31) THEN 1 END FROM users;
