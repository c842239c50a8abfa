-- An integer R-Tree whose nodes split and merge.
PRAGMA page_size = 512;
CREATE VIRTUAL TABLE boxes USING rtree_i32(id, x0, x1, y0, y1);
WITH n(i) AS (SELECT 1 UNION ALL SELECT i+1 FROM n LIMIT 80) INSERT INTO boxes SELECT i, i * 7 % 50, i * 7 % 50 + 3, i % 9, i % 9 + i FROM n;
SELECT count(*) FROM boxes WHERE x0 > 10 AND y1 <= 40;
SELECT rtreenode(2, data), rtreedepth(data) FROM boxes_node WHERE nodeno = 1;
DELETE FROM boxes WHERE id > 8;
SELECT rtreecheck('boxes');
