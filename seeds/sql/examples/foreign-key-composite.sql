-- Composite foreign keys that set NULL or a default.
PRAGMA foreign_keys = ON;
CREATE TABLE items(kind TEXT COLLATE NOCASE, size INT, UNIQUE (size, kind));
CREATE TABLE orders(kind DEFAULT 'pen', size DEFAULT 1, FOREIGN KEY (kind, size) REFERENCES items(kind, size) MATCH SIMPLE ON DELETE SET NULL ON UPDATE SET DEFAULT ON INSERT NO ACTION);
INSERT INTO items VALUES ('pen',1),('ink',2),('cap',3);
INSERT INTO orders VALUES ('INK',2),('cap',3);
UPDATE items SET size = 5 WHERE kind = 'ink';
DELETE FROM items WHERE kind = 'cap';
PRAGMA foreign_key_list(orders);
