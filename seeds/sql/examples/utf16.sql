-- A UTF-16 database.
PRAGMA encoding = 'UTF-16le';
CREATE TABLE users(id INTEGER PRIMARY KEY, name TEXT, age INT, score REAL);
INSERT INTO users VALUES (1,'Ann',31,8.5),(2,'Bob',25,NULL),(3,'Cy',31,6);
INSERT INTO users VALUES (4, 'Zoë 日本 😀', '40', '1.5e1');
CREATE INDEX by_name ON users(name COLLATE NOCASE);
SELECT upper(name), length(name), hex(name), name || age, substr(name, 5), CAST(name AS BLOB), CAST('12' AS INT), name LIKE 'z%' FROM users ORDER BY name COLLATE RTRIM;
SELECT CAST(x'fffe4100' AS TEXT), hex(upper(CAST(x'00d841' AS TEXT))), '9223372036854775807' + 0, '1日' + 0;
PRAGMA encoding;
