-- Integers of every stored width, in a table and in an index.
CREATE TABLE numbers(v, w);
CREATE INDEX by_value ON numbers(v, w);
INSERT INTO numbers(v) VALUES (0),(1),(-100),(30000),(-8000000),(2000000000),(-140000000000000),(9000000000000000000),(0.5),('a'),(x'00'),(NULL);
UPDATE numbers SET w = v;
INSERT INTO numbers SELECT 1, v FROM numbers;
SELECT * FROM numbers a JOIN numbers b USING (v, w) ORDER BY a.w DESC;
SELECT v FROM numbers WHERE v > 0.25 AND v < x'01';
PRAGMA integrity_check;
