-- INSTEAD OF triggers make a view writable.
CREATE TABLE users(id INTEGER PRIMARY KEY, name TEXT, age INT, score REAL);
INSERT INTO users VALUES (1,'Ann',31,8.5),(2,'Bob',25,NULL),(3,'Cy',31,6);
CREATE VIEW people AS SELECT id, name FROM users;
CREATE TRIGGER added INSTEAD OF INSERT ON people BEGIN INSERT INTO users(name) VALUES (new.name); END;
CREATE TRIGGER changed INSTEAD OF UPDATE ON people BEGIN UPDATE users SET name = new.name WHERE id = old.id; END;
CREATE TRIGGER removed INSTEAD OF DELETE ON people BEGIN DELETE FROM users WHERE id = old.id; END;
INSERT INTO people VALUES (9, 'Di');
UPDATE people SET name = 'Al' WHERE id = 1;
UPDATE people SET name = x FROM (SELECT 'Bo' AS x) WHERE id = 2;
DELETE FROM people WHERE id = 3;
