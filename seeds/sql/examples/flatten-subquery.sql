-- Subqueries in FROM are merged into the outer query.
CREATE TABLE users(id INTEGER PRIMARY KEY, name TEXT, age INT, score REAL);
INSERT INTO users VALUES (1,'Ann',31,8.5),(2,'Bob',25,NULL),(3,'Cy',31,6);
SELECT * FROM (SELECT id, upper(name) AS n FROM users WHERE age > 20 ORDER BY score) WHERE n > 'A';
SELECT n FROM (SELECT name COLLATE NOCASE AS n FROM users LIMIT 2);
SELECT u.id, s.one, s.t FROM users u LEFT JOIN (SELECT id, 1 AS one, TRUE AS t FROM users WHERE age = 25) s ON s.id = u.id;
SELECT (SELECT max(id) FROM users WHERE id < x), sum(x) OVER (ORDER BY x) FROM (SELECT age + 1 AS x FROM (SELECT * FROM users));
SELECT count(*), s.one FROM users LEFT JOIN (SELECT 1 AS one, id FROM users) s USING (id) GROUP BY 2;
