-- DROP COLUMN rewrites the rows.
CREATE TABLE users(id INTEGER PRIMARY KEY, name TEXT, age INT, score REAL);
INSERT INTO users VALUES (1,'Ann',31,8.5),(2,'Bob',25,NULL),(3,'Cy',31,6);
CREATE VIEW names AS SELECT name FROM users;
ALTER TABLE users DROP COLUMN age;
ALTER TABLE users DROP score;
CREATE TABLE tags(kind, name PRIMARY KEY, weight REAL, size AS (length(name))) WITHOUT ROWID;
INSERT INTO tags VALUES (1, 'a', 2);
ALTER TABLE tags DROP kind;
ALTER TABLE tags DROP size;
