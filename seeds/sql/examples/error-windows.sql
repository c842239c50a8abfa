-- Refused: misused window functions.
CREATE TABLE users(id INTEGER PRIMARY KEY, name TEXT, age INT, score REAL);
INSERT INTO users VALUES (1,'Ann',31,8.5),(2,'Bob',25,NULL),(3,'Cy',31,6);
SELECT rank() FROM users;
SELECT abs(age) OVER () FROM users;
SELECT id FROM users WHERE rank() OVER () = 1;
SELECT sum(age) OVER nope FROM users;
SELECT sum(DISTINCT age) OVER () FROM users;
SELECT rank() FILTER (WHERE 1) OVER () FROM users;
SELECT ntile(0) OVER () FROM users;
SELECT nth_value(id, 0) OVER () FROM users;
SELECT sum(age) OVER (ROWS age PRECEDING) FROM users;
SELECT sum(age) OVER (RANGE 1 PRECEDING) FROM users;
SELECT sum(age) OVER (ROWS BETWEEN 1 FOLLOWING AND CURRENT ROW) FROM users;
SELECT sum(age) OVER (w ORDER BY id) FROM users WINDOW w AS (ORDER BY age);
SELECT sum(age) OVER (w PARTITION BY id) FROM users WINDOW w AS ();
