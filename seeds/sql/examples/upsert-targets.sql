-- Upserts aimed at partial, expression and WITHOUT ROWID keys.
CREATE TABLE tags(name TEXT PRIMARY KEY, kind, uses DEFAULT 1) WITHOUT ROWID;
CREATE UNIQUE INDEX kinds ON tags(lower(kind)) WHERE uses > 0;
CREATE UNIQUE INDEX folded ON tags(name COLLATE NOCASE, uses);
INSERT INTO tags VALUES ('a','x',1);
INSERT INTO tags VALUES ('b','X',1) ON CONFLICT (lower(kind)) WHERE uses > 0 DO UPDATE SET uses = uses + 1;
INSERT INTO tags VALUES ('A','y',2) ON CONFLICT (uses, name COLLATE NOCASE) DO UPDATE SET kind = excluded.kind ON CONFLICT (name) DO NOTHING;
INSERT INTO tags(name) VALUES ('a') ON CONFLICT DO UPDATE SET name = 'c' RETURNING *;
