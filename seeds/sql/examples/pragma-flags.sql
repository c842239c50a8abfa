-- Pragmas that change how statements behave.
PRAGMA count_changes = ON;
PRAGMA full_column_names = ON;
PRAGMA short_column_names = OFF;
PRAGMA reverse_unordered_selects = ON;
PRAGMA cell_size_check = ON;
PRAGMA empty_result_callbacks = ON;
PRAGMA trusted_schema = OFF;
CREATE TABLE users(id INTEGER PRIMARY KEY, name TEXT, age INT, score REAL);
INSERT INTO users VALUES (1,'Ann',31,8.5),(2,'Bob',25,NULL),(3,'Cy',31,6);
INSERT INTO users(id) VALUES (1) ON CONFLICT DO UPDATE SET age = 1;
UPDATE users SET age = 2 WHERE id > 1;
SELECT *, users.rowid FROM users, (SELECT 1 AS one);
DELETE FROM users WHERE id = 1;
DELETE FROM users;
PRAGMA count_changes;
