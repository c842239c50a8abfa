-- Window functions that fetch another row's value.
CREATE TABLE users(id INTEGER PRIMARY KEY, name TEXT, age INT, score REAL);
INSERT INTO users VALUES (1,'Ann',31,8.5),(2,'Bob',25,NULL),(3,'Cy',31,6);
SELECT lag(name) OVER w, lead(name, 2, 'none') OVER w, lag(age, 1) OVER w FROM users WINDOW w AS (ORDER BY id);
SELECT first_value(name) OVER w, last_value(name) OVER w, nth_value(name, 2) OVER w FROM users WINDOW w AS (ORDER BY id ROWS BETWEEN 1 PRECEDING AND 1 FOLLOWING);
SELECT first_value(name) OVER w, nth_value(name, 2.0) OVER w FROM users WINDOW w AS (ORDER BY id ROWS 2 PRECEDING EXCLUDE CURRENT ROW);
