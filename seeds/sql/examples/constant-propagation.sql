-- Constants and equalities spread through a WHERE clause.
CREATE TABLE users(id INTEGER PRIMARY KEY, name TEXT, age INT, score REAL);
INSERT INTO users VALUES (1,'Ann',31,8.5),(2,'Bob',25,NULL),(3,'Cy',31,6);
CREATE TABLE tags(id, name TEXT COLLATE NOCASE);
INSERT INTO tags VALUES (1,'ann');
CREATE INDEX by_age ON users(age);
SELECT * FROM users a, users b, tags t WHERE a.age = b.age AND b.age = t.id AND t.id = 31 AND a.score < t.id;
SELECT * FROM users u, tags t WHERE u.name = t.name AND 'Ann' = u.name AND u.id IS t.id AND length(u.name) = 3;
