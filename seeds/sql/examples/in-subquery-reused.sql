-- One IN subquery serves several places in a program.
CREATE TABLE users(id INTEGER PRIMARY KEY, name TEXT, age INT, score REAL);
INSERT INTO users VALUES (1,'Ann',31,8.5),(2,'Bob',25,NULL),(3,'Cy',31,6);
CREATE INDEX by_age ON users(age);
SELECT * FROM users a LEFT JOIN users b ON b.age IN (SELECT age FROM users WHERE id > 1) RIGHT JOIN users c ON c.age IN (25, 26, 27) AND c.id IN (SELECT id + 1 FROM users);
SELECT * FROM users WHERE (age, id) IN (SELECT age, score FROM users) OR id = 1;
SELECT * FROM users a, users b WHERE a.age = b.id AND a.age IN (SELECT score FROM users) AND b.score IN (1.5, 2, 3);
