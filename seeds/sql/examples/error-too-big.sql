-- Refused: text and rows past the length limit.
CREATE TABLE notes(body, data);
INSERT INTO notes VALUES (zeroblob(600000000), zeroblob(600000000));
SELECT zeroblob(60000) || zeroblob(60000);
SELECT replace(hex(zeroblob(300)), '0', hex(zeroblob(300)));
SELECT printf('%*d', 200000, 1);
SELECT quote(zeroblob(60000));
SELECT group_concat(hex(zeroblob(20000))) FROM (VALUES (1), (2), (3));
