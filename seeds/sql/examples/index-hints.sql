-- INDEXED BY, NOT INDEXED and likelihood hints.
CREATE TABLE users(id INTEGER PRIMARY KEY, name TEXT, age INT, score REAL);
INSERT INTO users VALUES (1,'Ann',31,8.5),(2,'Bob',25,NULL),(3,'Cy',31,6);
CREATE INDEX by_age ON users(age);
SELECT * FROM users INDEXED BY by_age WHERE likelihood(age > 30, 0.25) AND unlikely(name = 'Cy');
SELECT likely(age) FROM users NOT INDEXED WHERE likely(age = 31) AND +id = 1;
UPDATE users INDEXED BY by_age SET score = 1 WHERE age = 25;
DELETE FROM users INDEXED BY by_age WHERE age > 30;
