-- PRAGMA foreign_key_check finds orphans.
CREATE TABLE users(id INTEGER PRIMARY KEY, name UNIQUE);
CREATE TABLE notes(user_id REFERENCES users, author REFERENCES users(name), topic REFERENCES topics(id));
INSERT INTO notes VALUES (1, 'Ann', 2), (NULL, NULL, NULL);
PRAGMA foreign_key_check;
PRAGMA main.foreign_key_check(notes);
PRAGMA foreign_keys = ON;
DELETE FROM users;
DROP TABLE notes;
