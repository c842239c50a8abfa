-- Refused: row values of the wrong size.
CREATE TABLE users(id INTEGER PRIMARY KEY, name TEXT, age INT, score REAL);
INSERT INTO users VALUES (1,'Ann',31,8.5),(2,'Bob',25,NULL),(3,'Cy',31,6);
SELECT (1, 2);
SELECT (1, 2) = (1, 2, 3);
SELECT (SELECT 1, 2);
SELECT 1 IN (SELECT 1, 2);
SELECT (1, 2) IN ((1, 2), (3));
SELECT (1, 2) IN (SELECT 1);
UPDATE users SET (name, age) = (1, 2, 3);
UPDATE users SET (name, age) = (SELECT 1);
INSERT INTO users VALUES (1);
INSERT INTO users(id, name) VALUES (1);
