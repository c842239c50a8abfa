-- BEFORE triggers see generated columns and defaults.
CREATE TABLE orders(id INTEGER PRIMARY KEY, price REAL DEFAULT 1, tax REAL AS (price / 5) STORED, total REAL AS (price + tax)) STRICT;
CREATE TRIGGER adding BEFORE INSERT ON orders BEGIN SELECT new.total, (SELECT count(*) FROM orders); END;
CREATE TRIGGER changing BEFORE UPDATE ON orders BEGIN SELECT old.total, new.tax; END;
INSERT INTO orders(id) VALUES (1);
INSERT INTO orders VALUES (NULL, 9007199254740993);
UPDATE orders SET price = 2, id = id + 5;
