-- With statistics, a large join gets Bloom filters.
CREATE TABLE users(id INTEGER PRIMARY KEY, name TEXT, age INT, score REAL);
INSERT INTO users VALUES (1,'Ann',31,8.5),(2,'Bob',25,NULL),(3,'Cy',31,6);
CREATE TABLE orders(id INTEGER PRIMARY KEY, user_id INT, item TEXT, price REAL, day TEXT);
INSERT INTO orders VALUES (1,1,'pen',2.5,'2024-01-05'),(2,1,'ink',9,'2024-02-29'),(3,4,'pen',NULL,NULL);
CREATE INDEX by_user ON orders(user_id);
ANALYZE;
UPDATE sqlite_stat1 SET stat = iif(tbl = 'users', '1000000', '100 2');
ANALYZE sqlite_schema;
SELECT * FROM users u CROSS JOIN orders a CROSS JOIN orders b CROSS JOIN orders c WHERE a.id = u.id AND a.price > 1 AND b.user_id = u.id AND b.item = 'pen' AND c.id = age AND c.item = 'ink';
EXPLAIN QUERY PLAN SELECT * FROM users u CROSS JOIN orders a CROSS JOIN orders b WHERE a.user_id = age AND a.price > 1 AND b.id = u.id AND b.item = 'pen';
