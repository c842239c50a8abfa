-- Incremental vacuum gives pages back on request.
PRAGMA page_size = 1024;
PRAGMA auto_vacuum = INCREMENTAL;
CREATE TABLE notes(id INTEGER PRIMARY KEY, body TEXT, data TEXT);
WITH n(i) AS (SELECT 1 UNION ALL SELECT i+1 FROM n LIMIT 40) INSERT INTO notes SELECT i, zeroblob(i * 100), NULL FROM n;
DELETE FROM notes WHERE id < 30;
CREATE TABLE tags(name UNIQUE);
PRAGMA incremental_vacuum(3);
BEGIN;
SAVEPOINT a;
PRAGMA incremental_vacuum;
ROLLBACK TO a;
PRAGMA incremental_vacuum;
COMMIT;
PRAGMA auto_vacuum;
PRAGMA integrity_check;
