-- Filters, ordering and limits.
CREATE TABLE users(id INTEGER PRIMARY KEY, name TEXT, age INT, score REAL);
INSERT INTO users VALUES (1,'Ann',31,8.5),(2,'Bob',25,NULL),(3,'Cy',31,6);
SELECT name, age + 1 AS next FROM users WHERE age > 20 AND score IS NOT NULL ORDER BY next DESC, 1 LIMIT 2 OFFSET 1;
SELECT ALL users.*, main.users.id, "name", [age], `score` FROM main.users LIMIT 1, 5;
SELECT age * 2 AS twice FROM users WHERE twice > 50 LIMIT (SELECT 2) OFFSET 0 + 1;
SELECT 'no rows' LIMIT 0;
