CREATE TABLE users(id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT DEFAULT 'guest', age INT, score REAL);
CREATE TABLE orders(id INTEGER PRIMARY KEY AUTOINCREMENT, user_id, item, price, day DEFAULT CURRENT_DATE);
CREATE TEMP TABLE notes(id INTEGER PRIMARY KEY, body, data DEFAULT '{}');
INSERT INTO users(name, age, score) VALUES ('Ann',31,8.5),('Bob',25,7);
INSERT INTO orders(user_id, item, price) VALUES (1,'pen',2.5),(2,'ink',9);
INSERT INTO notes(body) VALUES ('hello');
