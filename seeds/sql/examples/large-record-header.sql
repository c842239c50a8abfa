-- A record whose header needs more than one byte for its length.
CREATE TABLE wide AS SELECT * FROM (SELECT t, t, t, t, t, t, t, t FROM (SELECT hex(zeroblob(40)) AS t)) a;
CREATE TABLE wider AS SELECT *, *, *, *, *, *, *, *, * FROM wide;
SELECT DISTINCT * FROM wider ORDER BY 72;
SELECT * FROM wider UNION SELECT * FROM wider;
