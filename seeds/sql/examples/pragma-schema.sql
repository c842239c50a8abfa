-- Pragmas that describe the schema.
CREATE TABLE users(id INTEGER, name TEXT NOT NULL DEFAULT 'x' UNIQUE, age, PRIMARY KEY (id, age)) WITHOUT ROWID;
CREATE INDEX by_age ON users(age DESC) WHERE age > 0;
CREATE VIEW names AS SELECT name FROM users;
PRAGMA table_info(users);
PRAGMA index_list('users');
PRAGMA index_info(by_age);
PRAGMA index_xinfo(users);
PRAGMA table_list;
PRAGMA table_list(names);
