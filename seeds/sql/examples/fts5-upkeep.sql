-- Changing, merging and checking a full-text index.
CREATE VIRTUAL TABLE docs USING fts5(body);
INSERT INTO docs(docs, rank) VALUES ('pgsz', 64), ('automerge', 2);
WITH n(i) AS (SELECT 1 UNION ALL SELECT i+1 FROM n LIMIT 60) INSERT INTO docs SELECT 'common word' || i FROM n;
UPDATE docs SET body = 'changed common' WHERE rowid = 3;
DELETE FROM docs WHERE rowid > 55;
SELECT rowid FROM docs('common word4*') ORDER BY rowid DESC;
INSERT INTO docs(docs, rank) VALUES ('merge', 8);
INSERT INTO docs(docs) VALUES ('optimize'), ('integrity-check'), ('rebuild');
ALTER TABLE docs RENAME TO texts;
DROP TABLE texts;
