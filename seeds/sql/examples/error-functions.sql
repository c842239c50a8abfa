-- Refused: bad arguments and results that are too large.
SELECT abs(1, 2);
SELECT abs(-9223372036854775808);
SELECT 'a' LIKE 'a' ESCAPE 'xy';
SELECT 'a' LIKE hex(zeroblob(30000));
SELECT likelihood(1, 2.0);
SELECT zeroblob(3000000000);
SELECT randomblob(3000000000);
SELECT 0x10000000000000000;
SELECT ?0;
SELECT 1 LIMIT 'x';
