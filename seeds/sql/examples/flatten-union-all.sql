-- A UNION ALL in FROM is merged into the outer query.
CREATE TABLE users(id INTEGER PRIMARY KEY, name TEXT, age INT, score REAL);
INSERT INTO users VALUES (1,'Ann',31,8.5),(2,'Bob',25,NULL),(3,'Cy',31,6);
CREATE TABLE orders(id INTEGER PRIMARY KEY, user_id INT, item TEXT, price REAL, day TEXT);
INSERT INTO orders VALUES (1,1,'pen',2.5,'2024-01-05'),(2,1,'ink',9,'2024-02-29'),(3,4,'pen',NULL,NULL);
CREATE VIEW labels AS SELECT id, name AS label FROM users UNION ALL SELECT id, item FROM orders;
SELECT * FROM labels WHERE id > 1 ORDER BY 2 LIMIT 3;
SELECT * FROM labels JOIN users USING (id);
SELECT * FROM labels, (SELECT DISTINCT age FROM users) WHERE EXISTS (SELECT 1 FROM orders WHERE item = label);
SELECT count(*) FROM labels;
