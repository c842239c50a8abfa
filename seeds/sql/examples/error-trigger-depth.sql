-- Refused: a trigger that never stops firing itself.
PRAGMA recursive_triggers = ON;
CREATE TABLE notes(id);
CREATE TRIGGER again AFTER INSERT ON notes BEGIN INSERT INTO notes VALUES (1); END;
INSERT INTO notes VALUES (1);
