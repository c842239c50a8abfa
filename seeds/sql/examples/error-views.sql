-- Refused: misused views and system tables.
CREATE TABLE users(id);
CREATE VIEW ids AS SELECT id FROM users;
INSERT INTO ids VALUES (1);
DROP TABLE ids;
DROP VIEW users;
DROP TABLE sqlite_schema;
DELETE FROM sqlite_schema;
CREATE VIEW v AS SELECT ?;
CREATE VIEW v AS SELECT * FROM temp.users;
CREATE VIEW circle AS SELECT * FROM circle;
SELECT * FROM circle;
CREATE VIEW two(a, b) AS SELECT 1;
SELECT * FROM two;
PRAGMA table_list;
