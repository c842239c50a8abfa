-- Auto-vacuum keeps the roots of tables at the front of the file.
PRAGMA page_size = 512;
PRAGMA auto_vacuum = 2;
CREATE TABLE a(x);
INSERT INTO a VALUES (zeroblob(70000));
CREATE TABLE b(x UNIQUE);
CREATE TABLE c(x);
WITH n(i) AS (SELECT 1 UNION ALL SELECT i+1 FROM n LIMIT 30) INSERT INTO b SELECT i || zeroblob(300) FROM n;
DELETE FROM a;
CREATE TABLE d(x UNIQUE);
CREATE TABLE e(x);
DROP TABLE a;
PRAGMA incremental_vacuum(100);
DROP TABLE c;
PRAGMA integrity_check(5);
