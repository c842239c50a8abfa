-- Keywords and quoted text as names.
CREATE TABLE "order"(key, 'value' "long text", [left], `desc` UNSIGNED BIG INT, rows DECIMAL(+10, -2), "a""b", größe, indexed);
INSERT INTO 'order'(key, "value") VALUES (1, 2);
SELECT key AS 'k', [left] action, "order".rows, größe, 1 AS first, 2 'two' FROM "order" WHERE "a""b" IS NULL;
CREATE TABLE IF NOT EXISTS main.replace(abort, fail, temp);
