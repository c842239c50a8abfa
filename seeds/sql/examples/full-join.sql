-- FULL JOIN, whose USING columns are coalesced.
CREATE TABLE users(id INTEGER PRIMARY KEY, name TEXT, age INT, score REAL);
INSERT INTO users VALUES (1,'Ann',31,8.5),(2,'Bob',25,NULL),(3,'Cy',31,6);
CREATE TABLE tags(id INT, tag TEXT, PRIMARY KEY (id, tag)) WITHOUT ROWID;
INSERT INTO tags VALUES (1,'a'),(9,'b');
SELECT id, * FROM users FULL JOIN tags USING (id);
SELECT * FROM users NATURAL FULL OUTER JOIN tags FULL JOIN (SELECT 7 AS id) USING (id) WHERE id > 1;
SELECT count(*) FROM tags FULL JOIN users ON age = tags.id JOIN tags t ON t.tag IN (SELECT name FROM users);
