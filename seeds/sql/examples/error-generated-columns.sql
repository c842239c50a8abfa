-- Refused: misused generated columns.
CREATE TABLE t(a AS (1));
CREATE TABLE t(a, b AS (a) PRIMARY KEY);
CREATE TABLE t(a, b DEFAULT 1 AS (a));
CREATE TABLE t(a, b AS (a) DEFAULT 1);
CREATE TABLE t(a, b AS (random()));
CREATE TABLE loops(a, b AS (c), c AS (b));
INSERT INTO loops VALUES (1);
SELECT b FROM loops;
CREATE TABLE sums(a, b AS (date(a)));
INSERT INTO sums(b) VALUES (1);
UPDATE sums SET b = 1;
INSERT INTO sums VALUES ('now');
