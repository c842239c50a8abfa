-- Comparisons across storage classes.
CREATE TABLE things(v);
INSERT INTO things VALUES (NULL),(1),(1.0),(2.5),('1'),('a'),(x'61'),(zeroblob(2)),(9223372036854775807),(1e19),(-1e19);
SELECT a.v < b.v, a.v <= b.v, a.v == b.v, a.v <> b.v, a.v >= b.v, a.v IS b.v, max(a.v, b.v) FROM things a, things b;
SELECT zeroblob(2) = x'0000', x'0001' > zeroblob(2), zeroblob(1) < zeroblob(3), zeroblob(2) < x'01';
