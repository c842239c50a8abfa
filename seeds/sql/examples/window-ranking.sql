-- Ranking window functions.
CREATE TABLE users(id INTEGER PRIMARY KEY, name TEXT, age INT, score REAL);
INSERT INTO users VALUES (1,'Ann',31,8.5),(2,'Bob',25,NULL),(3,'Cy',31,6);
SELECT row_number() OVER w, rank() OVER w, dense_rank() OVER w, percent_rank() OVER w, cume_dist() OVER w, ntile(2) OVER w FROM users WINDOW w AS (ORDER BY age);
SELECT ntile(5) OVER (), rank() OVER (PARTITION BY age ORDER BY score DESC) AS r FROM users ORDER BY r, row_number() OVER ();
