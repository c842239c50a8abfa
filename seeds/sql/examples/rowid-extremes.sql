-- Rowids of every length, and a new one after the largest.
CREATE TABLE notes(id INTEGER PRIMARY KEY, body TEXT, data TEXT);
WITH n(i) AS (SELECT 1 UNION ALL SELECT i+1 FROM n LIMIT 62) INSERT INTO notes SELECT 1 << i, printf('%.200c', 'x'), NULL FROM n;
INSERT INTO notes(id) VALUES (-1),(-9223372036854775808),(9223372036854775807);
INSERT INTO notes(body) VALUES ('somewhere');
SELECT count(*) FROM notes a JOIN notes b ON b.id = a.id / 2;
DELETE FROM notes WHERE id % 3 = 1;
PRAGMA integrity_check;
