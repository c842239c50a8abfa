-- Blobs of zeros are stored without being built.
CREATE TABLE files(id INTEGER PRIMARY KEY, head, content);
INSERT INTO files VALUES (1, zeroblob(3), zeroblob(9000)), (2, zeroblob(-1), zeroblob(10));
REPLACE INTO files VALUES (1, x'010203', zeroblob(9000));
UPDATE files SET content = randomblob(9000) WHERE id = 1;
UPDATE files SET content = zeroblob(9000) WHERE id = 1;
SELECT length(content), zeroblob(2) || 'a', zeroblob(2) + 1 FROM files;
