CREATE TABLE users(id INTEGER PRIMARY KEY, name TEXT UNIQUE, age INT, score REAL);
CREATE TABLE orders(id INT, user_id INT, item TEXT, price REAL, day TEXT);
CREATE TABLE notes(id, body, data);
CREATE INDEX by_age ON users(age, score DESC);
CREATE INDEX by_user ON orders(user_id, item, price);
INSERT INTO users VALUES (1,'Ann',31,8.5),(2,'Bob',25,7);
INSERT INTO orders VALUES (1,1,'pen',2.5,'2024-01-05'),(2,1,'ink',9,NULL);
INSERT INTO notes VALUES (1,'a b','[1,{"a":null}]');
