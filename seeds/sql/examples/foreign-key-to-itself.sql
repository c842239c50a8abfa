-- Tables whose foreign key names their own rows.
PRAGMA foreign_keys = ON;
CREATE TABLE staff(id INTEGER PRIMARY KEY, boss REFERENCES staff(id) ON DELETE CASCADE);
CREATE TABLE parts(name PRIMARY KEY, whole REFERENCES parts ON UPDATE CASCADE) WITHOUT ROWID;
INSERT INTO staff VALUES (1,1),(2,1),(3,2);
INSERT INTO parts VALUES ('car','car'),('wheel','car');
UPDATE parts SET name = 'van' WHERE name = 'car';
DELETE FROM staff WHERE id = 2;
DELETE FROM parts;
