-- Every kind of test as a branch of OR and under NOT.
CREATE TABLE users(id INTEGER PRIMARY KEY, name TEXT, age INT, score REAL);
INSERT INTO users VALUES (1,'Ann',31,8.5),(2,'Bob',25,NULL),(3,'Cy',31,6);
SELECT id FROM users WHERE score ISNULL OR score IS TRUE OR score IS NOT TRUE OR age IN (1, 2, 3) OR age IS 4 OR NOT id OR (1 AND age) OR (age, id) = (1, 2) OR name;
SELECT id FROM users WHERE NOT (id IS NULL OR score IS FALSE OR age NOT BETWEEN 1 AND 99 OR 1) OR id NOTNULL;
SELECT id FROM users WHERE id IS NULL OR rowid IS NOT NULL;
