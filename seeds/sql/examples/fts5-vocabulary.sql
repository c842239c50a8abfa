-- The terms of a full-text index as tables.
CREATE VIRTUAL TABLE docs USING fts5(title, body);
CREATE VIRTUAL TABLE terms USING fts5vocab(docs, row);
CREATE VIRTUAL TABLE by_column USING fts5vocab(docs, col);
CREATE VIRTUAL TABLE places USING fts5vocab(docs, instance);
BEGIN;
INSERT INTO docs VALUES ('a b', 'b c c');
SAVEPOINT a;
INSERT INTO docs VALUES ('d', 'e');
ROLLBACK TO a;
COMMIT;
SELECT * FROM terms, by_column, places WHERE terms.term >= 'b' AND by_column.term = 'c' ORDER BY places.term;
