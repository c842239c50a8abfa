-- A LIKE or GLOB prefix becomes an index range.
CREATE TABLE users(id INTEGER PRIMARY KEY, name TEXT, age INT, score REAL);
INSERT INTO users VALUES (1,'Ann',31,8.5),(2,'Bob',25,NULL),(3,'Cy',31,6);
CREATE INDEX folded ON users(name COLLATE NOCASE);
CREATE INDEX exact ON users(name);
SELECT id FROM users WHERE name LIKE 'an%';
SELECT id FROM users WHERE name LIKE 'a\_%n' ESCAPE '\' ORDER BY name COLLATE NOCASE DESC;
SELECT id FROM users WHERE name GLOB 'B*b';
SELECT id FROM users WHERE age LIKE '3%' OR age LIKE '-%' OR name LIKE '@%';
