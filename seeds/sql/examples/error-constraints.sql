-- Refused: NOT NULL, CHECK and type violations.
CREATE TABLE users(id INTEGER PRIMARY KEY, name TEXT NOT NULL, age INT CONSTRAINT adult CHECK (age > 17), score REAL CHECK (score < 10), photo BLOB) STRICT;
INSERT INTO users VALUES (1, NULL, 20, 1, NULL);
REPLACE INTO users VALUES (1, 'Ann', 3, 1, NULL);
INSERT INTO users VALUES (1, 'Ann', 20, 11, NULL);
INSERT INTO users VALUES (1, 'Ann', 20, 1, 'text');
INSERT INTO users VALUES (1, x'00', 20, 1, NULL);
INSERT INTO users VALUES ('one', 'Ann', 20, 1, NULL);
