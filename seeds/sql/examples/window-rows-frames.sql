-- Sliding ROWS frames.
CREATE TABLE users(id INTEGER PRIMARY KEY, name TEXT, age INT, score REAL);
INSERT INTO users VALUES (1,'Ann',31,8.5),(2,'Bob',25,NULL),(3,'Cy',31,6);
SELECT sum(age) OVER w, avg(score) OVER w, count(score) OVER w, min(age) OVER w, max(name) OVER w, total(score) OVER w, group_concat(name, '--') OVER w, group_concat(id, name) OVER w FROM users WINDOW w AS (ORDER BY id ROWS 1 PRECEDING);
SELECT sum(age) OVER (ROWS BETWEEN 2 PRECEDING AND 1 PRECEDING), sum(age) OVER (ROWS BETWEEN 1 FOLLOWING AND 2 FOLLOWING) FROM users;
SELECT group_concat(name) OVER (ROWS BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING), count(*) OVER (ROWS BETWEEN 1 + 0 FOLLOWING AND UNBOUNDED FOLLOWING) FROM users;
