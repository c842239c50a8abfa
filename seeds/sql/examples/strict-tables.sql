-- STRICT tables check and convert what they store.
CREATE TABLE users(id INT PRIMARY KEY, name TEXT, age INTEGER, score REAL, photo BLOB, extra ANY, next INT AS (age + 1)) STRICT;
INSERT INTO users VALUES ('1', 5, 31.0, 8, x'00', '007'), (2, 'Bob', NULL, 140737488355329, NULL, 1.5);
UPDATE users SET score = '2.5' WHERE id = 1;
CREATE TABLE tags(name TEXT PRIMARY KEY) STRICT, WITHOUT ROWID;
PRAGMA integrity_check;
