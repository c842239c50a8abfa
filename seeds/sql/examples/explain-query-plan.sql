-- EXPLAIN QUERY PLAN describes the loops of a query.
CREATE TABLE users(id INTEGER PRIMARY KEY, name TEXT, age INT, score REAL);
INSERT INTO users VALUES (1,'Ann',31,8.5),(2,'Bob',25,NULL),(3,'Cy',31,6);
CREATE INDEX by_age ON users(age, score, lower(name));
EXPLAIN QUERY PLAN SELECT * FROM users a LEFT JOIN users b ON b.name = a.name WHERE a.age = 1 AND a.score BETWEEN 1 AND 2 OR a.id > 7 AND a.id < 9;
EXPLAIN QUERY PLAN SELECT DISTINCT name FROM users WHERE (age, score) > (1, 2) GROUP BY score ORDER BY 1;
EXPLAIN QUERY PLAN SELECT count(*) FROM users UNION SELECT value FROM json_each('[]') RIGHT JOIN (SELECT 1);
