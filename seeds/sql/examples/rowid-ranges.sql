-- Rowid look-ups with bounds that are not integers.
CREATE TABLE users(id INTEGER PRIMARY KEY, name TEXT, age INT, score REAL);
INSERT INTO users VALUES (1,'Ann',31,8.5),(2,'Bob',25,NULL),(3,'Cy',31,6);
SELECT * FROM users WHERE id > 1.5 AND id <= 2.5;
SELECT * FROM users WHERE id >= 1.5 AND id < 2.5 ORDER BY id DESC;
SELECT * FROM users WHERE id < 'a' AND id > '1' ORDER BY id DESC;
SELECT * FROM users WHERE id > 'a' OR id = '2' OR id = 2.5 OR id = 3.0 OR id > NULL;
SELECT oid, _rowid_ FROM users WHERE rowid BETWEEN -1e30 AND 1e30;
SELECT * FROM users WHERE id IN (3, 1, 'x', NULL) ORDER BY id DESC;
