-- The pages of a database as a table.
CREATE TABLE notes(id INTEGER PRIMARY KEY, body TEXT, data TEXT);
CREATE INDEX by_body ON notes(body);
WITH n(i) AS (SELECT 1 UNION ALL SELECT i+1 FROM n LIMIT 12) INSERT INTO notes SELECT i, zeroblob(i * 500), NULL FROM n;
SELECT name, path, pagetype, ncell, payload, unused, mx_payload, pgoffset, pgsize FROM dbstat ORDER BY name, path;
SELECT * FROM dbstat('main', 1) WHERE name = 'notes';
CREATE VIRTUAL TABLE temp.pages USING dbstat(main);
DROP TABLE pages;
