CREATE TABLE users(id INTEGER PRIMARY KEY, name TEXT, age INT, score REAL);
CREATE TABLE orders(id, user_id, item, price, day);
CREATE TABLE notes(id, body, data);
CREATE TRIGGER added AFTER INSERT ON users BEGIN INSERT INTO notes VALUES (new.id,new.name,'[1]'); END;
CREATE TRIGGER changed BEFORE UPDATE ON users WHEN old.age > 30 BEGIN DELETE FROM orders WHERE user_id = old.id; END;
INSERT INTO users VALUES (1,'Ann',31,8.5),(2,'Bob',25,7);
INSERT INTO orders VALUES (1,1,'pen',2.5,'2024-01-05');
