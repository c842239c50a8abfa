-- Nested savepoints.
CREATE TABLE users(id INTEGER PRIMARY KEY, name TEXT, age INT, score REAL);
INSERT INTO users VALUES (1,'Ann',31,8.5),(2,'Bob',25,NULL),(3,'Cy',31,6);
SAVEPOINT a;
UPDATE users SET name = hex(zeroblob(3000));
SAVEPOINT b;
DELETE FROM users WHERE id > 1;
CREATE INDEX by_name ON users(name);
SAVEPOINT c;
DROP TABLE users;
ROLLBACK TO b;
UPDATE users SET age = 1;
RELEASE SAVEPOINT b;
ROLLBACK TRANSACTION TO SAVEPOINT a;
RELEASE a;
