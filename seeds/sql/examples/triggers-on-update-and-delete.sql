-- UPDATE and DELETE triggers.
CREATE TABLE users(id INTEGER PRIMARY KEY, name TEXT, age INT, score REAL);
INSERT INTO users VALUES (1,'Ann',31,8.5),(2,'Bob',25,NULL),(3,'Cy',31,6);
CREATE TABLE notes(id INTEGER PRIMARY KEY, body TEXT, data TEXT);
CREATE TRIGGER aged BEFORE UPDATE OF age, name ON users BEGIN INSERT INTO notes VALUES (old.id, old.age, new.age) ON CONFLICT (id) DO UPDATE SET data = new.age; END;
CREATE TRIGGER moved AFTER UPDATE ON users BEGIN UPDATE notes SET body = name FROM users WHERE users.id = notes.id; END;
CREATE TRIGGER going BEFORE DELETE ON users BEGIN DELETE FROM notes WHERE id = old.id; END;
CREATE TRIGGER gone AFTER DELETE ON users BEGIN SELECT old.score; END;
UPDATE users SET age = age + 1;
DELETE FROM users;
DROP TABLE users;
