CREATE TABLE users(id INTEGER PRIMARY KEY, name TEXT, age INT, score REAL);
CREATE TABLE orders(id INTEGER PRIMARY KEY, user_id INT, item TEXT, price REAL, day TEXT);
CREATE TABLE notes(id, body, data);
INSERT INTO users VALUES (1,'Ann',31,8.5),(2,'Bob',25,NULL),(3,'Cy',31,6);
INSERT INTO orders VALUES (1,1,'pen',2.5,'2024-01-05'),(2,4,'ink',9,'2024-02-29');
INSERT INTO notes VALUES (1,'hello world','{"a":[1,2]}');
