-- WITH, materialized or not.
CREATE TABLE users(id INTEGER PRIMARY KEY, name TEXT, age INT, score REAL);
INSERT INTO users VALUES (1,'Ann',31,8.5),(2,'Bob',25,NULL),(3,'Cy',31,6);
WITH older AS (SELECT * FROM users WHERE age > 30), names(n) AS (SELECT name FROM older) SELECT * FROM names, older;
WITH t AS MATERIALIZED (SELECT age FROM users) SELECT * FROM t a JOIN t b USING (age);
WITH t AS NOT MATERIALIZED (SELECT id FROM users) SELECT (WITH t AS (SELECT 5) SELECT * FROM t) FROM t WHERE id IN t;
WITH t(i) AS (VALUES (1)) UPDATE users SET age = 0 WHERE id IN t;
WITH t(i) AS (VALUES (2)) DELETE FROM users WHERE id IN t;
