-- Subqueries that are stored, shared or run as co-routines.
CREATE TABLE users(id INTEGER PRIMARY KEY, name TEXT, age INT, score REAL);
INSERT INTO users VALUES (1,'Ann',31,8.5),(2,'Bob',25,NULL),(3,'Cy',31,6);
CREATE VIEW ages AS SELECT age, count(*) AS n FROM users GROUP BY age;
SELECT * FROM ages a, ages b WHERE a.n < b.n;
SELECT * FROM users, (SELECT name FROM users ORDER BY score LIMIT 2);
SELECT sum(age) FROM (SELECT age FROM users ORDER BY name LIMIT 2 OFFSET 1);
SELECT (SELECT count(*) FROM users, (SELECT u.id + age FROM ages LIMIT 1)) FROM users u;
SELECT * FROM (SELECT * FROM ages ORDER BY n), users ORDER BY id;
