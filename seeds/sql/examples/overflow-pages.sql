-- Rows and index keys that are larger than a page.
CREATE TABLE notes(id INTEGER PRIMARY KEY, body TEXT, data TEXT);
CREATE INDEX by_body ON notes(body);
WITH n(i) AS (SELECT 1 UNION ALL SELECT i+1 FROM n LIMIT 8) INSERT INTO notes SELECT i, hex(zeroblob(i * 900)) || i, i FROM n;
SELECT data, length(body), typeof(body), substr(body, -3) FROM notes WHERE body > hex(zeroblob(3000));
UPDATE notes SET data = '9' WHERE id = 7;
UPDATE notes SET body = replace(body, '0', '1') WHERE id > 5;
DELETE FROM notes WHERE id < 4;
PRAGMA integrity_check;
