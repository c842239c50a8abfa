-- Refused: indexes that cannot be made or dropped.
CREATE TABLE users(id, name UNIQUE);
CREATE VIEW names AS SELECT name FROM users;
CREATE INDEX i ON names(name);
CREATE INDEX i ON sqlite_schema(name);
CREATE INDEX names ON users(id);
CREATE INDEX i ON users(random());
CREATE INDEX i ON users(id NULLS LAST);
CREATE INDEX temp.i ON users(id);
CREATE INDEX i ON users(id);
CREATE INDEX i ON users(name);
CREATE TABLE i(a);
DROP INDEX sqlite_autoindex_users_1;
DROP INDEX nope;
REINDEX nope;
INSERT INTO users VALUES (1, 2) ON CONFLICT (id) DO NOTHING;
