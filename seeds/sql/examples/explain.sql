-- EXPLAIN lists a statement's program.
CREATE TABLE users(id INTEGER PRIMARY KEY, name TEXT, age INT, score REAL);
INSERT INTO users VALUES (1,'Ann',31,8.5),(2,'Bob',25,NULL),(3,'Cy',31,6);
CREATE INDEX by_name ON users(name COLLATE NOCASE DESC);
CREATE TRIGGER gone AFTER DELETE ON users BEGIN SELECT 1; END;
ALTER TABLE users ADD city DEFAULT 'Oslo';
ALTER TABLE users ADD level DEFAULT 2;
ALTER TABLE users ADD weight DEFAULT 1.5;
EXPLAIN SELECT *, 1.5, 9000000000, x'00', upper(name), max(age) FROM users WHERE name > 'a' GROUP BY age;
EXPLAIN DELETE FROM users;
EXPLAIN PRAGMA integrity_check;
EXPLAIN SELECT * FROM json_each('[]');
