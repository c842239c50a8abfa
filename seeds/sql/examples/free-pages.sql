-- Freed pages are listed, wiped and used again.
PRAGMA page_size = 512;
PRAGMA secure_delete = ON;
CREATE TABLE notes(id INTEGER PRIMARY KEY, body TEXT, data TEXT);
WITH n(i) AS (SELECT 1 UNION ALL SELECT i+1 FROM n LIMIT 10) INSERT INTO notes SELECT i, zeroblob(9000), NULL FROM n;
DELETE FROM notes WHERE id > 1;
PRAGMA freelist_count;
PRAGMA integrity_check;
PRAGMA secure_delete = FAST;
BEGIN;
WITH n(i) AS (SELECT 1 UNION ALL SELECT i+1 FROM n LIMIT 10) INSERT INTO notes SELECT NULL, zeroblob(9500), i FROM n;
DROP TABLE notes;
ROLLBACK;
