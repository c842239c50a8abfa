-- OR IGNORE and OR REPLACE against each kind of constraint.
CREATE TABLE users(id INTEGER PRIMARY KEY, name TEXT NOT NULL DEFAULT 'guest' UNIQUE, age CHECK (age > 0));
INSERT INTO users VALUES (1,'Ann',31),(2,'Bob',25);
INSERT OR IGNORE INTO users VALUES (1,'Cy',1),(3,'Ann',1),(4,NULL,1),(5,'Di',0);
REPLACE INTO users VALUES (1,'Bob',40),(6,NULL,2);
UPDATE OR REPLACE users SET id = 6, name = NULL WHERE id = 1;
UPDATE OR IGNORE users SET age = -1;
INSERT OR FAIL INTO users VALUES (7,'Ed',3);
