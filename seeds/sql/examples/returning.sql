-- RETURNING on INSERT, UPDATE and DELETE.
CREATE TABLE users(id INTEGER PRIMARY KEY, name TEXT, age INT, score REAL);
INSERT INTO users VALUES (1,'Ann',31,8.5),(2,'Bob',25,NULL),(3,'Cy',31,6);
INSERT INTO users(name, score) VALUES ('Di', 3), ('Ed', 4) RETURNING id, upper(name) AS shout, score;
UPDATE users SET age = age + 1 WHERE id < 3 RETURNING *, (SELECT count(*) FROM users u WHERE u.id < users.id);
DELETE FROM users WHERE age IS NULL RETURNING rowid, users.name;
