-- Parameters that nothing binds are NULL.
CREATE TABLE users(id INTEGER PRIMARY KEY, name TEXT, age INT, score REAL);
INSERT INTO users VALUES (1,'Ann',31,8.5),(2,'Bob',25,NULL),(3,'Cy',31,6);
SELECT ?, ?5, :name, @age, $score, :name, ?2, $a::b(c);
SELECT * FROM users WHERE id = ?1 OR name LIKE :pattern LIMIT coalesce(?2, 1);
CREATE INDEX by_name ON users(name) WHERE age = 31;
SELECT id FROM users WHERE age = ? AND name GLOB ?;
