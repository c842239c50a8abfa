-- ON CONFLICT declared with the constraint.
CREATE TABLE users(id INTEGER PRIMARY KEY ON CONFLICT REPLACE, name UNIQUE ON CONFLICT REPLACE, age NOT NULL ON CONFLICT IGNORE, score, UNIQUE (age, score) ON CONFLICT IGNORE, UNIQUE (name), UNIQUE (score) ON CONFLICT FAIL);
INSERT INTO users VALUES (1,'Ann',31,1),(1,'Bob',25,2),(2,'Bob',26,3),(3,'Cy',NULL,4);
UPDATE users SET id = id + 1, name = 'Di';
