-- ANALYZE of a database, a table and an index.
CREATE TABLE users(id INTEGER PRIMARY KEY, name TEXT, age INT, score REAL);
INSERT INTO users VALUES (1,'Ann',31,8.5),(2,'Bob',25,NULL),(3,'Cy',31,6);
CREATE TABLE tags(name PRIMARY KEY, kind UNIQUE) WITHOUT ROWID;
INSERT INTO tags VALUES ('a',1),('b',2);
CREATE INDEX by_age ON users(age, name) WHERE id > 0;
ANALYZE main;
ANALYZE main.users;
PRAGMA analysis_limit = 1;
ANALYZE by_age;
SELECT * FROM sqlite_stat1;
DROP INDEX by_age;
DROP TABLE tags;
