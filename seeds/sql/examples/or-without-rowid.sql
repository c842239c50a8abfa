-- OR across the indexes of a WITHOUT ROWID table.
CREATE TABLE orders(id, user_id, item, price, PRIMARY KEY (user_id, id)) WITHOUT ROWID;
CREATE INDEX by_item ON orders(item);
CREATE INDEX by_price ON orders(price);
INSERT INTO orders VALUES (1,1,'pen',2),(2,1,'ink',9);
SELECT * FROM orders WHERE item = 'pen' OR price = 2 OR user_id = 3;
UPDATE orders SET price = 3 WHERE item = 'ink' OR price = 2;
DELETE FROM orders WHERE item = 'ink' OR price = 7;
