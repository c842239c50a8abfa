-- DISTINCT that is redundant, ordered or hashed.
CREATE TABLE users(id INTEGER PRIMARY KEY, name TEXT, age INT, score REAL);
INSERT INTO users VALUES (1,'Ann',31,8.5),(2,'Bob',25,NULL),(3,'Cy',31,6);
CREATE TABLE tags(name TEXT NOT NULL UNIQUE, kind);
CREATE INDEX by_age ON users(age, name);
SELECT DISTINCT id, name FROM users;
SELECT DISTINCT name FROM tags;
SELECT DISTINCT kind FROM tags WHERE name = 'a';
SELECT DISTINCT age FROM users;
SELECT DISTINCT score FROM users ORDER BY score;
SELECT DISTINCT score, name FROM users ORDER BY id LIMIT 2 OFFSET 1;
