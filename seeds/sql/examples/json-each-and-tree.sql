-- Walking JSON as a table.
CREATE TABLE notes(id INTEGER PRIMARY KEY, body TEXT, data TEXT);
INSERT INTO notes VALUES (1, 'a', '{"a":[1,{"b c":null}],"d":"x"}'), (2, 'b', '7'), (3, 'c', NULL);
SELECT key, value, type, atom, j.id, parent, fullkey, path, json, root FROM notes, json_tree(data) j;
SELECT * FROM notes LEFT JOIN json_each(data, '$.a') j ON j.key > 0 ORDER BY j.rowid;
SELECT fullkey, path, key FROM json_tree('{"a":[[1]]}', '$.a[0]');
SELECT * FROM json_each WHERE json = '{"a":1,"b":2}' AND (key = 'a' OR value IN (2, 3)) LIMIT 1 OFFSET 1;
SELECT 1 FROM json_each;
