CREATE TABLE users(id INTEGER PRIMARY KEY, name TEXT, age INT, score REAL);
CREATE TABLE orders(id INTEGER PRIMARY KEY, user_id INT, item TEXT, price REAL, day TEXT);
CREATE VIEW notes(id, body, data) AS SELECT id, name, json_array(age) FROM users UNION ALL SELECT id, item, '{}' FROM orders;
INSERT INTO users VALUES (1,'Ann',31,8.5),(2,'Bob',25,NULL);
INSERT INTO orders VALUES (1,1,'pen',2.5,'2024-01-05'),(2,1,'ink',9,NULL);
