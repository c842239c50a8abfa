-- Full-text tables with outside content or none.
CREATE TABLE notes(id INTEGER PRIMARY KEY, body TEXT, data TEXT);
INSERT INTO notes VALUES (1, 'hello world', NULL);
CREATE VIRTUAL TABLE docs USING fts5(body, content = notes, content_rowid = id, detail = column);
CREATE VIRTUAL TABLE bare USING fts5(body, content = '', detail = none, columnsize = 0);
INSERT INTO docs(docs) VALUES ('rebuild');
INSERT INTO bare(rowid, body) VALUES (1, 'hello again');
SELECT highlight(docs, 0, '[', ']'), bare.rowid FROM docs('body: hello'), bare('hel* OR again');
INSERT INTO docs(docs, rowid, body) VALUES ('delete', 1, 'hello world');
INSERT INTO bare(bare) VALUES ('delete-all');
