-- Refused: changes that would break a table.
CREATE TABLE users(id INTEGER PRIMARY KEY, name TEXT, age INT, score REAL);
INSERT INTO users VALUES (1,'Ann',31,8.5),(2,'Bob',25,NULL),(3,'Cy',31,6);
CREATE VIEW ages AS SELECT age FROM users;
ALTER TABLE users ADD code PRIMARY KEY;
ALTER TABLE users ADD code UNIQUE;
ALTER TABLE users ADD code NOT NULL;
ALTER TABLE users ADD code DEFAULT CURRENT_TIME;
ALTER TABLE users ADD code AS (1) STORED;
ALTER TABLE users DROP id;
ALTER TABLE users DROP age;
ALTER TABLE users DROP nope;
ALTER TABLE users RENAME TO ages;
ALTER TABLE users RENAME nope TO x;
ALTER TABLE users RENAME name TO age;
ALTER TABLE ages RENAME TO x;
ALTER TABLE ages RENAME age TO x;
ALTER TABLE ages ADD x;
ALTER TABLE sqlite_schema RENAME TO x;
