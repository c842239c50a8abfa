-- IN with lists, tables and NULL.
CREATE TABLE users(id INTEGER PRIMARY KEY, name TEXT, age INT, score REAL);
INSERT INTO users VALUES (1,'Ann',31,8.5),(2,'Bob',25,NULL),(3,'Cy',31,6);
CREATE TABLE ages(age INT UNIQUE);
INSERT INTO ages VALUES (31),(NULL);
SELECT age IN (), age NOT IN (), age IN (31), age IN (id, 25, NULL), score NOT IN (1, 2, 6), age IN ages, score NOT IN ages, age IN ((SELECT 25)) FROM users;
SELECT * FROM users WHERE score IN (6, 7, 8.5) AND name NOT IN ('x', name || 'y') AND NULL NOT IN (SELECT 1 WHERE 0);
SELECT age IN (SELECT id FROM users), score IN (SELECT score FROM users) FROM users;
