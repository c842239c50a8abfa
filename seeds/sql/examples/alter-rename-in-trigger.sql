-- Renaming a column rewrites the steps of triggers.
CREATE TABLE users(id INTEGER PRIMARY KEY, name TEXT, age INT, score REAL);
INSERT INTO users VALUES (1,'Ann',31,8.5),(2,'Bob',25,NULL),(3,'Cy',31,6);
CREATE TRIGGER aged AFTER UPDATE OF age ON users WHEN new.age > old.age BEGIN INSERT INTO users(id, age) SELECT 9, age FROM users WHERE TRUE ON CONFLICT (id) DO UPDATE SET age = excluded.age WHERE age > 0; UPDATE users SET (age, score) = (SELECT 1, 2) WHERE age IN (); SELECT age FROM users JOIN users u USING (id) WHERE 0 AND 0 UNION SELECT 1; END;
DROP TRIGGER aged;
CREATE TRIGGER aged AFTER UPDATE OF age ON users WHEN new.age > old.age BEGIN INSERT INTO users(id, age) VALUES (9, 1) ON CONFLICT (id) DO UPDATE SET age = excluded.age WHERE age > 0; UPDATE users SET (age, score) = (SELECT 1, 2); SELECT u.age FROM users JOIN users u USING (id) UNION SELECT 1 ORDER BY 1; END;
ALTER TABLE users RENAME age TO years;
