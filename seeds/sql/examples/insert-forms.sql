-- Column lists, defaults and INSERT from SELECT.
CREATE TABLE users(id INTEGER PRIMARY KEY, name DEFAULT 'guest', age DEFAULT -1, score DEFAULT (1 + 2), joined DEFAULT CURRENT_TIMESTAMP, active DEFAULT TRUE, kind DEFAULT plain, level DEFAULT +2);
INSERT INTO users DEFAULT VALUES;
INSERT INTO users(age, id) VALUES (20, NULL), (21, '7');
INSERT INTO users(rowid, name) VALUES (9.0, 'Ann');
INSERT INTO users(id, name) SELECT id + 10, name FROM users ORDER BY age;
SELECT last_insert_rowid(), changes(), total_changes();
