-- ALTER TABLE re-reads views with CTEs, joins and aliases.
CREATE TABLE users(id INTEGER PRIMARY KEY, name TEXT, age INT, score REAL);
INSERT INTO users VALUES (1,'Ann',31,8.5),(2,'Bob',25,NULL),(3,'Cy',31,6);
CREATE TABLE tags(name UNIQUE, kind, UNIQUE (name), PRIMARY KEY (kind)) WITHOUT ROWID;
CREATE VIEW a AS SELECT age AS years FROM users WHERE years > 1 AND (SELECT 1 FROM users u JOIN tags USING (name)) IN ();
CREATE TRIGGER t AFTER DELETE ON users BEGIN UPDATE users SET (age, score) = (WITH c(x) AS (SELECT 1) SELECT x AS p, 2 FROM c JOIN users u ON 1 JOIN tags USING (name)); END;
CREATE VIEW b AS SELECT count(*) FILTER (WHERE age) OVER () FROM (users JOIN tags USING (name)) UNION SELECT 1 ORDER BY 1;
ALTER TABLE users RENAME age TO years;
ALTER TABLE tags RENAME kind TO sort;
