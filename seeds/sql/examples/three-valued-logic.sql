-- AND, OR, NOT and IS TRUE with NULL, as values and as filters.
CREATE TABLE users(id INTEGER PRIMARY KEY, name TEXT, age INT, score REAL);
INSERT INTO users VALUES (1,'Ann',31,8.5),(2,'Bob',25,NULL),(3,'Cy',31,6);
SELECT score > 7 AND age > 30, score > 7 OR NULL, NOT score, score IS TRUE, score IS NOT FALSE, score ISNULL, score NOT NULL FROM users;
SELECT id FROM users WHERE score IS FALSE OR age IS NOT TRUE OR NOT (score NOTNULL AND age BETWEEN 1 AND 30) OR score IS TRUE;
SELECT id FROM users WHERE NOT (age IS 25 OR score IN (6, NULL)) AND (score IS NOT TRUE) AND (1 OR age) AND NOT (0 AND age);
SELECT age IS DISTINCT FROM 31, score IS NOT DISTINCT FROM NULL, CASE WHEN TRUE AND age THEN 1 END FROM users;
