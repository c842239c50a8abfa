-- Refused: missing modules and misused virtual tables.
CREATE VIRTUAL TABLE t USING nope(a, b(1, 2), 'c');
CREATE VIRTUAL TABLE IF NOT EXISTS t USING json_each;
DELETE FROM json_each;
CREATE VIRTUAL TABLE docs USING fts5(body, nope = 1);
CREATE VIRTUAL TABLE docs USING fts5(body);
SELECT * FROM docs('a AND');
CREATE INDEX i ON docs(body);
ALTER TABLE docs ADD title;
CREATE VIRTUAL TABLE boxes USING rtree(id, x0);
CREATE VIRTUAL TABLE boxes USING rtree(id, x0, x1);
INSERT INTO boxes VALUES (1, 2, 1);
