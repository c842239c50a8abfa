-- Refused: orphans and keys that match no index.
PRAGMA foreign_keys = ON;
CREATE TABLE users(id INTEGER PRIMARY KEY, name TEXT, age INT, score REAL);
INSERT INTO users VALUES (1,'Ann',31,8.5),(2,'Bob',25,NULL),(3,'Cy',31,6);
CREATE TABLE orders(user_id REFERENCES users ON DELETE RESTRICT, payer REFERENCES users DEFERRABLE INITIALLY DEFERRED);
INSERT INTO orders VALUES (9, NULL);
INSERT INTO orders VALUES (1, 2), (9, 9);
INSERT INTO orders VALUES (1, 2);
DELETE FROM users;
BEGIN;
UPDATE orders SET payer = 9;
COMMIT;
ROLLBACK;
CREATE TABLE notes(author REFERENCES users(name));
INSERT INTO notes VALUES ('Ann');
CREATE TABLE a(x REFERENCES users(id, name));
CREATE TABLE b(x, FOREIGN KEY (y) REFERENCES users);
CREATE TABLE c(x, FOREIGN KEY (x) REFERENCES users(id, name));
