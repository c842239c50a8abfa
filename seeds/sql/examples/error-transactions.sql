-- Refused: statements in the wrong transaction state.
COMMIT;
ROLLBACK;
RELEASE nope;
BEGIN;
BEGIN;
VACUUM;
PRAGMA synchronous = OFF;
CREATE TEMP TABLE t(a);
PRAGMA temp_store = FILE;
ROLLBACK;
PRAGMA query_only = ON;
CREATE TABLE t(a);
