-- VALUES as a statement, a table and a subquery.
VALUES (1, 'a'), (2, 'b');
SELECT column2 FROM (VALUES (1, 'a'), (2, NULL), (3, x'00')) WHERE column1 > 1;
VALUES (1), (2) UNION SELECT 3;
SELECT (VALUES (1), (2)), 2 IN (VALUES (1), (2));
