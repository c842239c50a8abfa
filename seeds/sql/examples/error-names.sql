-- Refused: names that are missing or ambiguous.
CREATE TABLE users(id INTEGER PRIMARY KEY, name TEXT, age INT, score REAL);
INSERT INTO users VALUES (1,'Ann',31,8.5),(2,'Bob',25,NULL),(3,'Cy',31,6);
SELECT * FROM missing;
SELECT * FROM aux.users;
SELECT nope, users.nope, main.users.nope FROM users;
SELECT id FROM users a, users b;
SELECT x.* FROM users;
SELECT *;
SELECT nope(1);
SELECT name FROM users ORDER BY name COLLATE nope;
SELECT * FROM users INDEXED BY nope;
SELECT * FROM users(1);
INSERT INTO users(nope) VALUES (1);
UPDATE users SET nope = 1;
SELECT 'a' REGEXP 'b';
SELECT 'a' MATCH 'b';
