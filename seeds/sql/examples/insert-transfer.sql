-- INSERT from SELECT * copies records between alike tables.
CREATE TABLE users(id INTEGER PRIMARY KEY, name TEXT NOT NULL DEFAULT '' UNIQUE, age CHECK (age > 0));
CREATE TABLE copy(id INTEGER PRIMARY KEY, name TEXT NOT NULL DEFAULT '' UNIQUE, age CHECK (age > 0));
INSERT INTO users VALUES (1, 'Ann', 31), (2, hex(zeroblob(5000)), 25);
INSERT INTO copy SELECT * FROM users;
INSERT OR REPLACE INTO copy SELECT * FROM users;
CREATE TABLE a(x, y AS (x + 1));
CREATE TABLE b(x, y AS (x + 1));
INSERT INTO a VALUES (1);
INSERT INTO b SELECT * FROM a;
