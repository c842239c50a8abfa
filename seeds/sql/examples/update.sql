-- UPDATE of columns, indexed keys and rowids.
CREATE TABLE users(id INTEGER PRIMARY KEY, name TEXT, age INT, score REAL);
INSERT INTO users VALUES (1,'Ann',31,8.5),(2,'Bob',25,NULL),(3,'Cy',31,6);
CREATE INDEX by_age ON users(age);
UPDATE users SET score = 0 WHERE id = 2;
UPDATE users SET age = age + 1 WHERE age > 30;
UPDATE users SET score = score * 2 WHERE age = 32;
UPDATE users SET rowid = rowid + 10;
UPDATE users AS u SET (name, age) = (SELECT name || '2', age FROM users WHERE id = u.id), score = 1 WHERE age = 25 OR id = 11;
