-- Triggers that fire themselves, and that REPLACE fires.
PRAGMA recursive_triggers = ON;
CREATE TABLE notes(id INTEGER PRIMARY KEY, body UNIQUE, data UNIQUE);
CREATE TRIGGER more AFTER INSERT ON notes WHEN new.id < 5 BEGIN INSERT INTO notes VALUES (new.id + 1, new.id, new.id); END;
CREATE TRIGGER gone AFTER DELETE ON notes BEGIN DELETE FROM notes WHERE id = old.id + 1; END;
INSERT INTO notes VALUES (1, 'a', 'a');
REPLACE INTO notes VALUES (5, 1, 'a');
UPDATE OR REPLACE notes SET id = 1, body = 2;
