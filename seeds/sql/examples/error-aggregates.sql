-- Refused: misplaced aggregates and bad ORDER BY terms.
CREATE TABLE users(id INTEGER PRIMARY KEY, name TEXT, age INT, score REAL);
INSERT INTO users VALUES (1,'Ann',31,8.5),(2,'Bob',25,NULL),(3,'Cy',31,6);
SELECT id FROM users WHERE count(*) > 1;
SELECT max(min(age)) FROM users;
SELECT count(*) AS n FROM users WHERE n > 1;
SELECT age FROM users GROUP BY sum(id);
SELECT age FROM users HAVING age > 1;
SELECT id FROM users ORDER BY max(age);
SELECT age FROM users ORDER BY 2;
SELECT age FROM users GROUP BY 0;
SELECT group_concat(DISTINCT name, ',') FROM users;
SELECT abs(age) FILTER (WHERE 1) FROM users;
SELECT sum(9223372036854775807) FROM users;
