-- Tables that are stored by their primary key.
CREATE TABLE orders(id INTEGER, user_id, item UNIQUE, price, PRIMARY KEY (user_id, id DESC, user_id)) WITHOUT ROWID;
CREATE INDEX by_price ON orders(price, id);
CREATE TABLE ids(id INTEGER PRIMARY KEY, v) WITHOUT ROWID;
INSERT INTO orders VALUES (1,1,'pen',2),(2,1,'ink',9);
REPLACE INTO orders VALUES (1,1,'ink',3),(3,2,'cap',1);
UPDATE OR REPLACE orders SET id = id + 1, item = item || id WHERE price > 0;
SELECT * FROM orders WHERE price = 3;
DELETE FROM orders WHERE user_id IN (SELECT user_id FROM orders WHERE price = 1);
PRAGMA integrity_check;
