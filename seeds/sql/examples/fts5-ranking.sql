-- Full-text ranking and snippets.
CREATE VIRTUAL TABLE docs USING fts5(title, body, id UNINDEXED);
INSERT INTO docs VALUES ('Fox', 'The fox jumps. A second fox sleeps in the long grass.', 1), ('Dog', 'A dog and a fox.', 2);
SELECT highlight(docs, 1, '[', ']'), snippet(docs, -1, '<', '>', '...', 4), bm25(docs, 5.0, 1.0) FROM docs('fox') ORDER BY rank;
SELECT rank FROM docs WHERE docs MATCH 'dog' AND rank MATCH 'bm25(2.0, 1)';
INSERT INTO docs(docs, rank) VALUES ('rank', 'bm25(10.0)');
