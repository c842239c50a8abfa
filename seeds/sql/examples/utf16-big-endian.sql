-- A big-endian UTF-16 database.
PRAGMA encoding = 'UTF-16be';
CREATE TABLE notes(id INT, body TEXT COLLATE NOCASE UNIQUE);
INSERT INTO notes VALUES ('1', 'é€😀'), ('2.5', 12), ('x', char(55296, 65535));
SELECT lower(body), unicode(body), instr(body, '€'), quote(body), id + '1', json_quote(body) FROM notes ORDER BY body;
SELECT group_concat(body), max(body) FROM notes;
ATTACH ':memory:' AS aux;
VACUUM;
