-- Attached databases.
ATTACH ':memory:' AS aux;
ATTACH DATABASE '' AS scratch KEY '';
CREATE TABLE users(id INTEGER PRIMARY KEY, name TEXT, age INT, score REAL);
INSERT INTO users VALUES (1,'Ann',31,8.5),(2,'Bob',25,NULL),(3,'Cy',31,6);
CREATE TABLE aux.notes(id INTEGER PRIMARY KEY, body);
CREATE INDEX aux.by_body ON notes(body);
CREATE VIEW aux.bodies AS SELECT body FROM aux.notes;
BEGIN;
INSERT INTO aux.notes SELECT id, name FROM main.users;
UPDATE users SET age = 1;
COMMIT;
SELECT aux.notes.body FROM aux.notes JOIN users USING (id);
PRAGMA database_list;
DETACH DATABASE aux;
