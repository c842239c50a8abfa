-- Renaming a column rewrites indexes, keys and views.
CREATE TABLE users(id INTEGER, name CHECK (name <> "none"), age, next AS (age + 1), PRIMARY KEY (id), FOREIGN KEY (age) REFERENCES users(id));
CREATE INDEX by_age ON users(age, lower(name)) WHERE age > 0;
CREATE VIEW ranks(n, r) AS WITH t(a) AS (SELECT age FROM users) SELECT name AS who, sum(age) OVER w FROM users JOIN t ON a = age WHERE name <> "x" WINDOW w AS (ORDER BY age);
ALTER TABLE users RENAME COLUMN age TO years;
ALTER TABLE users RENAME name TO "full name";
ALTER TABLE users RENAME id TO [key];
