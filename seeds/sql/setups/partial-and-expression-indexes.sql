CREATE TABLE users(id INTEGER PRIMARY KEY, name TEXT, age INT, score REAL);
CREATE TABLE orders(id, user_id, item, price, day);
CREATE TABLE notes(id, body, data);
CREATE INDEX adults ON users(age) WHERE age > 18;
CREATE UNIQUE INDEX names ON users(lower(name));
CREATE INDEX priced ON orders(user_id, price*2) WHERE price IS NOT NULL;
INSERT INTO users VALUES (1,'Ann',31,8.5),(2,'Bob',12,7);
INSERT INTO orders VALUES (1,1,'pen',2.5,'2024-01-05');
INSERT INTO notes VALUES (1,'hi','{"a":1}');
