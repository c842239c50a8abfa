-- REINDEX and DROP INDEX.
CREATE TABLE users(id INTEGER PRIMARY KEY, name TEXT, age INT, score REAL);
INSERT INTO users VALUES (1,'Ann',31,8.5),(2,'Bob',25,NULL),(3,'Cy',31,6);
CREATE UNIQUE INDEX IF NOT EXISTS by_name ON users('name' ASC);
CREATE INDEX IF NOT EXISTS by_name ON users(age);
CREATE INDEX by_age ON users(age DESC, id);
REINDEX;
REINDEX users;
REINDEX main.by_name;
DROP INDEX by_age;
DROP INDEX IF EXISTS main.by_age;
DROP TABLE IF EXISTS missing;
