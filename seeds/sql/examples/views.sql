-- Views, with column lists and on other views.
CREATE TABLE users(id INTEGER PRIMARY KEY, name TEXT, age INT, score REAL);
INSERT INTO users VALUES (1,'Ann',31,8.5),(2,'Bob',25,NULL),(3,'Cy',31,6);
CREATE VIEW older(who, years) AS SELECT name, age FROM users WHERE age > 30;
CREATE TEMP VIEW IF NOT EXISTS pairs AS WITH t AS (SELECT * FROM older) SELECT a.who, b.who, a.years + 1, 1 AS "true" FROM t a, t b;
SELECT * FROM pairs;
PRAGMA table_info(pairs);
DROP VIEW pairs;
DROP VIEW IF EXISTS pairs;
