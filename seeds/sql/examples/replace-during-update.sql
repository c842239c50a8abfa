-- REPLACE deletes rows, and fires triggers, in the middle of an UPDATE.
PRAGMA recursive_triggers = ON;
CREATE TABLE tags(name PRIMARY KEY ON CONFLICT REPLACE, code UNIQUE ON CONFLICT REPLACE, kind UNIQUE) WITHOUT ROWID;
CREATE TABLE notes(id INTEGER PRIMARY KEY, body UNIQUE ON CONFLICT REPLACE, data UNIQUE ON CONFLICT REPLACE);
CREATE INDEX by_both ON notes(data, body) WHERE id > 0;
CREATE TRIGGER gone AFTER DELETE ON notes BEGIN REPLACE INTO tags VALUES (old.body, old.id, old.data); END;
CREATE TRIGGER untagged AFTER DELETE ON tags BEGIN SELECT 1; END;
INSERT INTO notes VALUES (1,'a',1),(2,'b',2),(3,'c',3);
UPDATE notes SET body = 'b', data = 3 WHERE id = 1;
UPDATE tags SET code = 3, name = 'c';
