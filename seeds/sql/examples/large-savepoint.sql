-- A savepoint over thousands of pages.
PRAGMA page_size = 512;
CREATE TABLE files(id INTEGER PRIMARY KEY, content);
WITH n(i) AS (SELECT 1 UNION ALL SELECT i+1 FROM n LIMIT 24) INSERT INTO files SELECT i, zeroblob(90000) FROM n;
BEGIN;
SAVEPOINT a;
UPDATE files SET content = x'01' || zeroblob(80000) WHERE id IN (1, 24);
ROLLBACK TO a;
DELETE FROM files WHERE id = 12;
ROLLBACK;
