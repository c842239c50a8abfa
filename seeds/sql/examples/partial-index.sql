-- A partial index serves the queries that imply its condition.
CREATE TABLE users(id INTEGER PRIMARY KEY, name TEXT, age INT, score REAL);
INSERT INTO users VALUES (1,'Ann',31,8.5),(2,'Bob',25,NULL),(3,'Cy',31,6);
CREATE INDEX scored ON users(age) WHERE score IS NOT NULL;
CREATE UNIQUE INDEX older ON users(name) WHERE age = 31 OR age = 40;
SELECT id FROM users WHERE age = 31 AND score > 1;
SELECT id FROM users WHERE age > 1 AND -score * 2 BETWEEN -20 AND 0 AND score IN (6, 7) AND NOT score & 1;
SELECT id FROM users WHERE name = 'Ann' AND age = 31 AND score IS TRUE;
UPDATE users SET score = 4, age = 40 WHERE id = 2;
DELETE FROM users WHERE id = 1;
PRAGMA integrity_check;
