-- Refused: joins that contradict themselves.
CREATE TABLE users(id INTEGER PRIMARY KEY, name TEXT, age INT, score REAL);
INSERT INTO users VALUES (1,'Ann',31,8.5),(2,'Bob',25,NULL),(3,'Cy',31,6);
SELECT * FROM users a NATURAL JOIN users b ON 1;
SELECT * FROM users a JOIN users b USING (nope);
SELECT * FROM users a LEFT JOIN users b ON c.id = b.id JOIN users c;
SELECT * FROM users a, users b RIGHT JOIN users c USING (id);
CREATE INDEX older ON users(age) WHERE age > 30;
SELECT * FROM users INDEXED BY older;
SELECT * FROM json_each(1, 2, 3);
