-- Full-text queries.
CREATE VIRTUAL TABLE docs USING fts5(title, body);
INSERT INTO docs VALUES ('Red fox', 'the quick brown fox jumps'), ('Dogs', 'the lazy dog sleeps'), ('Both', 'a fox and a dog');
SELECT rowid FROM docs WHERE docs MATCH 'fox AND (dog OR quick) NOT lazy';
SELECT rowid FROM docs('"quick brown" OR NEAR(fox dog, 3) OR sle*') ORDER BY rowid DESC;
SELECT rowid FROM docs('title: ^red OR -{title}: a + dog') WHERE rowid BETWEEN 1 AND 3;
SELECT rowid FROM docs WHERE body MATCH 'the fox';
