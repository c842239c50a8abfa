-- CREATE TABLE from a query.
CREATE TABLE users(id INTEGER PRIMARY KEY, name TEXT, age INT, score REAL);
INSERT INTO users VALUES (1,'Ann',31,8.5),(2,'Bob',25,NULL),(3,'Cy',31,6);
CREATE TABLE copy AS SELECT id, name AS "full name", score, age + 1, CAST(age AS NUMERIC) AS "select", name, name, x'00' AS "a""b" FROM users ORDER BY age;
CREATE TEMP TABLE one AS SELECT (SELECT name FROM users) AS n, rowid FROM users;
CREATE TABLE IF NOT EXISTS copy AS SELECT 1;
SELECT sql FROM sqlite_schema UNION ALL SELECT sql FROM sqlite_temp_schema;
