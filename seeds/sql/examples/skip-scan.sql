-- With statistics, an index is used without its first column.
CREATE TABLE users(id INTEGER PRIMARY KEY, name TEXT, age INT, score REAL);
CREATE INDEX by_age ON users(age, score, name);
WITH n(i) AS (SELECT 1 UNION ALL SELECT i+1 FROM n LIMIT 80) INSERT INTO users SELECT i, 'u' || i, i % 2, i FROM n;
ANALYZE;
SELECT * FROM users WHERE score = 7;
SELECT * FROM users WHERE score BETWEEN 3 AND 5 ORDER BY age DESC;
SELECT DISTINCT age FROM users;
SELECT DISTINCT age FROM users ORDER BY age DESC;
SELECT * FROM users WHERE age = 1 AND score IN (1,2,3,4,5,6,7,8,9,10,11,12,13,15,17,19,21,40,70,90);
