CREATE TABLE users(id INTEGER PRIMARY KEY, name TEXT, age INT, score REAL, decade AS (age/10));
CREATE TABLE orders(id, user_id, item, price REAL, tax REAL AS (price/5) STORED, day);
CREATE TABLE notes(id, body, data, size AS (length(body)));
CREATE INDEX by_decade ON users(decade);
INSERT INTO users VALUES (1,'Ann',31,8.5),(2,'Bob',25,NULL);
INSERT INTO orders VALUES (1,1,'pen',2.5,'2024-01-05'),(2,2,'ink',9,NULL);
INSERT INTO notes VALUES (1,'hello','{"a":"b"}');
