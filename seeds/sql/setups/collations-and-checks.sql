CREATE TABLE users(id INT UNIQUE ON CONFLICT REPLACE, name TEXT COLLATE NOCASE, age INT CHECK (age >= 0), score DEFAULT 0);
CREATE TABLE orders(id, user_id, item TEXT COLLATE RTRIM, price NUMERIC, day, CHECK (price > 0));
CREATE TABLE notes(id, body NOT NULL ON CONFLICT IGNORE, data);
CREATE INDEX by_name ON users(name);
INSERT INTO users VALUES (1,'Ann',31,8.5),(2,'ANN',25,7);
INSERT INTO orders VALUES (1,1,'pen ','2.5','2024-01-05');
INSERT INTO notes VALUES (1,'café','[null]');
