-- Boxes in an R-Tree.
CREATE VIRTUAL TABLE boxes USING rtree(id, x0, x1, y0, y1, +label);
INSERT INTO boxes VALUES (1, 0, 1.5, 0, 1, 'a'), (2, -3, 2, 4, 5.1, 'b'), (NULL, 7, 8, 7, 8, NULL);
SELECT * FROM boxes WHERE x0 <= 1 AND x1 >= 0.5 AND y0 < 5 AND y1 > 0;
SELECT label FROM boxes WHERE id = 2 OR x0 = 7;
UPDATE boxes SET x1 = 9, label = 'c' WHERE id = 1;
REPLACE INTO boxes VALUES (2, 0, 0, 0, 0, 'd');
ALTER TABLE boxes RENAME TO areas;
DROP TABLE areas;
