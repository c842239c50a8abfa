-- Temporary tables, indexes and triggers.
CREATE TABLE users(id INTEGER PRIMARY KEY, name TEXT, age INT, score REAL);
INSERT INTO users VALUES (1,'Ann',31,8.5),(2,'Bob',25,NULL),(3,'Cy',31,6);
CREATE TEMPORARY TABLE log(entry UNIQUE);
CREATE INDEX temp.by_entry ON log(entry DESC);
CREATE TEMP TRIGGER logged AFTER UPDATE ON main.users BEGIN INSERT INTO log VALUES (new.name); END;
CREATE TRIGGER IF NOT EXISTS temp.logged AFTER DELETE ON users BEGIN SELECT 1; END;
UPDATE users SET age = 1;
ALTER TABLE users RENAME TO people;
ALTER TABLE people RENAME name TO who;
SELECT * FROM temp.log, temp.sqlite_master;
DROP TABLE people;
