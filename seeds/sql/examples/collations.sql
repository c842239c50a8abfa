-- BINARY, NOCASE and RTRIM in comparisons, sorts and indexes.
CREATE TABLE users(id INTEGER PRIMARY KEY, name TEXT COLLATE NOCASE, code TEXT COLLATE RTRIM UNIQUE);
INSERT INTO users VALUES (1,'ann','a '),(2,'ANN','b'),(3,'Bob','c  ');
CREATE INDEX by_name ON users(name COLLATE BINARY DESC, name);
SELECT DISTINCT name FROM users WHERE code >= 'a' ORDER BY name COLLATE BINARY;
SELECT max(name), min(code), 'A' = 'a' COLLATE NOCASE, upper(name COLLATE RTRIM) || '' = code FROM users GROUP BY +name;
SELECT * FROM users WHERE CAST(name AS TEXT) IN ('bob', 'x', 'y') OR 'ANN' COLLATE BINARY = name;
REINDEX NOCASE;
