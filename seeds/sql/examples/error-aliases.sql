-- Refused: aliases of aggregates and windows where they cannot stand.
CREATE TABLE users(id INTEGER PRIMARY KEY, name TEXT, age INT, score REAL);
INSERT INTO users VALUES (1,'Ann',31,8.5),(2,'Bob',25,NULL),(3,'Cy',31,6);
SELECT count(*) AS n FROM users GROUP BY age HAVING max(n);
SELECT rank() OVER () AS r FROM users WHERE r = 1;
SELECT (1, 2) AS pair FROM users WHERE pair;
SELECT * FROM (SELECT (1, 2) AS pair FROM users) WHERE pair;
SELECT main.users.nope FROM users;
SELECT id FROM users a FULL JOIN users b USING (id), users c;
INSERT INTO users VALUES (nope, 1, 2, 3);
SELECT ?99999999;
