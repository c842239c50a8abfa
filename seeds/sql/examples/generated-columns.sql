-- Virtual and stored generated columns.
CREATE TABLE orders(total REAL AS (price + tax) NOT NULL, id INTEGER PRIMARY KEY, price REAL, tax GENERATED ALWAYS AS (price / 5) STORED, label TEXT AS (id || ':' || total) VIRTUAL UNIQUE);
CREATE INDEX by_total ON orders(total);
INSERT INTO orders VALUES (1, 10), (2, 2.5);
REPLACE INTO orders(price) SELECT price FROM orders;
UPDATE orders SET price = 5 WHERE total > 11 RETURNING label;
SELECT total, label FROM orders WHERE total = 6;
PRAGMA table_xinfo(orders);
PRAGMA integrity_check;
