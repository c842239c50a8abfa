-- Full-text terms whose lists span many pages.
CREATE VIRTUAL TABLE docs USING fts5(a, b, prefix = 1);
INSERT INTO docs(docs, rank) VALUES ('pgsz', 32), ('crisismerge', 2), ('usermerge', 2);
WITH n(i) AS (SELECT 1 UNION ALL SELECT i+1 FROM n LIMIT 150) INSERT INTO docs SELECT 'x y' || (i % 3), iif(i % 50, 'x', replace(hex(zeroblob(40)), '00', 'z ')) FROM n;
INSERT INTO docs VALUES ('x', 'é');
SELECT rowid FROM docs('x AND z') ORDER BY rowid DESC;
SELECT rowid FROM docs('b: z AND x NOT y1') WHERE rowid > 90;
SELECT count(*) FROM docs('{a}: y* AND x') WHERE rowid = 140;
INSERT INTO docs(docs) VALUES ('integrity-check');
