-- AUTOINCREMENT and its sqlite_sequence table.
CREATE TABLE users(id INTEGER PRIMARY KEY AUTOINCREMENT, name);
CREATE TABLE notes(id INTEGER, body, PRIMARY KEY (id AUTOINCREMENT));
CREATE TRIGGER noted AFTER INSERT ON users BEGIN INSERT INTO notes(body) VALUES (new.name); END;
INSERT INTO users(name) VALUES ('Ann'), ('Bob');
UPDATE sqlite_sequence SET seq = 100;
INSERT INTO users VALUES (NULL, 'Cy'), (500, 'Di');
ALTER TABLE users RENAME TO people;
DROP TABLE people;
