-- Refused: duplicate keys.
CREATE TABLE users(id INTEGER PRIMARY KEY, name UNIQUE, age, score, UNIQUE (age, score));
CREATE UNIQUE INDEX folded ON users(lower(name));
INSERT INTO users VALUES (1,'Ann',31,1),(2,'Bob',31,2);
INSERT INTO users VALUES (1,'Cy',1,1);
INSERT OR FAIL INTO users VALUES (3,'Cy',1,1),(4,'ANN',2,2);
CREATE UNIQUE INDEX ages ON users(age);
BEGIN;
UPDATE users SET score = 5;
INSERT OR ROLLBACK INTO users VALUES (5,'Bob',0,0);
