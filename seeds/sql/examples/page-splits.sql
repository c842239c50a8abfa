-- Small pages split and merge as rows come and go.
PRAGMA page_size = 512;
CREATE TABLE notes(id INTEGER PRIMARY KEY, body TEXT, data TEXT);
CREATE INDEX by_body ON notes(body);
WITH n(i) AS (SELECT 1 UNION ALL SELECT i+1 FROM n LIMIT 250) INSERT INTO notes SELECT i * 37 % 251, printf('%d%.*c', i * 7 % 50, i % 90, 'x'), NULL FROM n;
UPDATE notes SET data = zeroblob(id) WHERE id % 5 = 0;
SELECT count(*) FROM (SELECT body FROM notes ORDER BY body DESC LIMIT 200);
SELECT count(*) FROM notes;
DELETE FROM notes WHERE id % 3;
DELETE FROM notes WHERE body > '1';
PRAGMA integrity_check;
