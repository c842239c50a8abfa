-- Auto-vacuum moves pages as tables shrink and are dropped.
PRAGMA page_size = 512;
PRAGMA auto_vacuum = FULL;
CREATE TABLE notes(id INTEGER PRIMARY KEY, body TEXT, data TEXT);
WITH n(i) AS (SELECT 1 UNION ALL SELECT i+1 FROM n LIMIT 70) INSERT INTO notes SELECT i, printf('%d%.*c', i * 7 % 70, i * 15, 'x'), NULL FROM n;
CREATE INDEX by_body ON notes(body);
CREATE TABLE copy AS SELECT * FROM notes;
DELETE FROM notes WHERE id % 2;
PRAGMA integrity_check;
DROP INDEX by_body;
DROP TABLE notes;
PRAGMA page_count;
