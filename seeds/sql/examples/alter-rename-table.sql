-- Renaming a table rewrites what refers to it.
CREATE TABLE users(id INTEGER PRIMARY KEY, name UNIQUE CHECK (users.name <> ''), boss REFERENCES users);
CREATE TABLE orders(id, user_id REFERENCES users(id));
CREATE INDEX named ON users(name) WHERE users.boss > 0;
CREATE VIEW buyers AS WITH t AS (SELECT users.* FROM users) SELECT name FROM t JOIN orders ON user_id = t.id;
CREATE TRIGGER added AFTER INSERT ON users BEGIN UPDATE users SET boss = 1 FROM orders, (SELECT 1 FROM users); DELETE FROM users WHERE id < 0; END;
ALTER TABLE users RENAME TO "the people";
PRAGMA legacy_alter_table = ON;
ALTER TABLE orders RENAME TO sales;
