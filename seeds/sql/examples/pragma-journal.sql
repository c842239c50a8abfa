-- Pragmas for journals, locks and syncing.
PRAGMA journal_mode = WAL;
PRAGMA journal_mode = OFF;
PRAGMA main.journal_mode = MEMORY;
PRAGMA journal_mode;
PRAGMA journal_size_limit = 1000;
PRAGMA locking_mode = EXCLUSIVE;
PRAGMA main.locking_mode = NORMAL;
PRAGMA locking_mode;
PRAGMA synchronous = EXTRA;
PRAGMA synchronous = 0;
PRAGMA synchronous;
PRAGMA fullfsync = yes;
PRAGMA wal_autocheckpoint = 10;
PRAGMA wal_checkpoint(TRUNCATE);
PRAGMA wal_checkpoint;
