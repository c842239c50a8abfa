-- UPDATE with a FROM clause.
CREATE TABLE users(id INTEGER PRIMARY KEY, name TEXT, age INT, score REAL);
INSERT INTO users VALUES (1,'Ann',31,8.5),(2,'Bob',25,NULL),(3,'Cy',31,6);
CREATE TABLE tags(id PRIMARY KEY, tag) WITHOUT ROWID;
INSERT INTO tags VALUES (1,'a'),(2,'b');
UPDATE users SET name = tag FROM tags WHERE tags.id = users.id;
UPDATE tags SET tag = u.name, id = u.id + 10 FROM users u JOIN (SELECT max(age) AS top FROM users) ON age = top WHERE u.id = tags.id;
UPDATE users SET id = n + id FROM (SELECT 100 AS n);
