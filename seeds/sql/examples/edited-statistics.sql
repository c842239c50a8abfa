-- Statistics written by a script steer the planner.
CREATE TABLE orders(id INTEGER PRIMARY KEY, user_id INT, item TEXT, price REAL, day TEXT);
INSERT INTO orders VALUES (1,1,'pen',2.5,'2024-01-05'),(2,1,'ink',9,'2024-02-29'),(3,4,'pen',NULL,NULL);
CREATE INDEX by_user ON orders(user_id, item, price);
CREATE INDEX by_day ON orders(day);
ANALYZE orders;
UPDATE sqlite_stat1 SET stat = '100000 10 5 4 sz=20 noskipscan' WHERE idx = 'by_user';
UPDATE sqlite_stat1 SET stat = '100000 9000 unordered' WHERE idx = 'by_day';
ANALYZE sqlite_schema;
SELECT * FROM orders WHERE user_id = 1 AND item IN ('a','b','ink','pen','x','y','z') AND price >= 2;
SELECT * FROM orders WHERE user_id IN (1, 4) AND item IN (SELECT item FROM orders);
SELECT * FROM orders WHERE day > '2024' ORDER BY day;
