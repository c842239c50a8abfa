-- PRAGMA optimize analyses the tables that queries would have profited from.
CREATE TABLE users(id INTEGER PRIMARY KEY, name TEXT, age INT, score REAL);
INSERT INTO users VALUES (1,'Ann',31,8.5),(2,'Bob',25,NULL),(3,'Cy',31,6);
CREATE INDEX by_age ON users(age);
SELECT * FROM users WHERE age = 31;
PRAGMA optimize(-1);
PRAGMA optimize;
SELECT * FROM users WHERE age = 25;
PRAGMA main.optimize;
