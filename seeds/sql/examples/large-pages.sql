-- The largest page size, in an attached database.
ATTACH ':memory:' AS aux;
PRAGMA aux.page_size = 65536;
PRAGMA locking_mode = EXCLUSIVE;
PRAGMA aux.cache_spill = OFF;
CREATE TABLE aux.notes(id INTEGER PRIMARY KEY, body UNIQUE);
INSERT INTO notes VALUES (1, zeroblob(70000)), (2, 'b');
DELETE FROM notes;
ANALYZE aux;
VACUUM aux;
PRAGMA aux.wal_checkpoint(FULL);
PRAGMA aux.integrity_check;
