CREATE TABLE users(id INT PRIMARY KEY, name TEXT UNIQUE, age INT, score REAL) WITHOUT ROWID;
CREATE TABLE orders(id, user_id, item, price, day, PRIMARY KEY(user_id, id DESC)) WITHOUT ROWID;
CREATE TABLE notes(id PRIMARY KEY, body, data) WITHOUT ROWID;
CREATE INDEX by_item ON orders(item);
INSERT INTO users VALUES (1,'Ann',31,8.5),(2,'Bob',25,NULL);
INSERT INTO orders VALUES (1,1,'pen',2.5,'2024-01-05'),(2,1,'ink',9,NULL);
INSERT INTO notes VALUES (1,'hi','{"a":{"b":true}}');
