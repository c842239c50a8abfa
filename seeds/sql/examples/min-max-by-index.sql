-- min, max and count answered from an index.
CREATE TABLE users(id INTEGER PRIMARY KEY, name TEXT, age INT, score REAL);
INSERT INTO users VALUES (1,'Ann',31,8.5),(2,'Bob',25,NULL),(3,'Cy',31,6);
CREATE INDEX by_age ON users(age, score);
CREATE INDEX by_name ON users(name DESC);
SELECT min(age) FROM users;
SELECT max(id) FROM users;
SELECT min(score) FROM users WHERE age = 25;
SELECT max(score) FROM users WHERE age IN (25, 31);
SELECT min(name) FROM users WHERE name < 'C';
SELECT count(*) FROM users;
