-- Indexes on expressions.
CREATE TABLE users(id INTEGER PRIMARY KEY, name TEXT, age INT, score REAL);
INSERT INTO users VALUES (1,'Ann',31,8.5),(2,'Bob',25,NULL),(3,'Cy',31,6);
CREATE INDEX folded ON users(lower(name) COLLATE NOCASE, age + id DESC);
CREATE UNIQUE INDEX doubled ON users(CAST(id * 2 AS TEXT));
SELECT lower(name), age + id FROM users WHERE lower(name) COLLATE NOCASE = 'ann' AND age + id > 1;
SELECT * FROM users ORDER BY CAST(id * 2 AS TEXT);
SELECT * FROM users a LEFT JOIN users b ON CAST(b.id * 2 AS TEXT) = a.name;
UPDATE users SET name = 'Di' WHERE id = 3;
PRAGMA index_xinfo(folded);
