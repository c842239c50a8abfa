-- Foreign keys that cascade.
PRAGMA foreign_keys = ON;
CREATE TABLE users(id INTEGER PRIMARY KEY, name TEXT, age INT, score REAL);
INSERT INTO users VALUES (1,'Ann',31,8.5),(2,'Bob',25,NULL),(3,'Cy',31,6);
CREATE TABLE orders(id INTEGER PRIMARY KEY, user_id REFERENCES users ON DELETE CASCADE ON UPDATE CASCADE, item);
CREATE INDEX by_user ON orders(user_id);
INSERT INTO orders VALUES (1,1,'pen'),(2,2,'ink'),(3,NULL,'cap');
UPDATE users SET id = 9 WHERE id = 1;
UPDATE orders SET user_id = 3 WHERE id = 3;
DELETE FROM users WHERE id = 2;
REPLACE INTO users VALUES (3,'Di',1,1);
DROP TABLE users;
