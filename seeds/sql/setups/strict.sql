CREATE TABLE users(id INTEGER PRIMARY KEY, name TEXT, age INT, score REAL) STRICT;
CREATE TABLE orders(id INT, user_id INT, item ANY, price REAL, day TEXT) STRICT;
CREATE TABLE notes(id INTEGER PRIMARY KEY, body ANY, data TEXT) STRICT;
INSERT INTO users VALUES (1,'Ann','31',8),(2,'Bob',25,NULL);
INSERT INTO orders VALUES (1,1,'pen',2.5,'2024-01-05'),(2,2,7,9,'2023-12-31 23:59');
INSERT INTO notes VALUES (1,x'6869','[1.5,"two"]');
