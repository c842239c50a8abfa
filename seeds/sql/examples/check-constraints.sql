-- CHECK constraints, named and switched off.
CREATE TABLE users(id INTEGER PRIMARY KEY CHECK (rowid > 0), name CONSTRAINT short CHECK (length(name) < 9), age NULL, CONSTRAINT sane CHECK (age BETWEEN 0 AND 150 OR name IN ('Yoda')));
INSERT INTO users VALUES (1,'Ann',31),(2,'Yoda',900);
UPDATE users SET name = 'Anne' WHERE id = 1;
PRAGMA ignore_check_constraints = ON;
UPDATE users SET age = -1;
PRAGMA ignore_check_constraints = OFF;
PRAGMA quick_check;
