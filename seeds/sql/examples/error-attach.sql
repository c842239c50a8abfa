-- Refused: clashing and missing databases.
ATTACH ':memory:' AS main;
ATTACH ':memory:' AS aux;
ATTACH ':memory:' AS aux;
DETACH main;
DETACH nope;
BEGIN;
CREATE TABLE aux.t(a);
DETACH aux;
PRAGMA encoding = 'EBCDIC';
VACUUM INTO 1;
