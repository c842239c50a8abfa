-- OR answered from several indexes, or turned into IN.
CREATE TABLE users(id INTEGER PRIMARY KEY, name TEXT, age INT, score REAL);
INSERT INTO users VALUES (1,'Ann',31,8.5),(2,'Bob',25,NULL),(3,'Cy',31,6);
CREATE INDEX by_age ON users(age);
CREATE INDEX by_name ON users(name, score);
SELECT * FROM users WHERE (age = 31 OR name = 'Bob' AND score > 1 OR id > 2) AND score < 9;
SELECT * FROM users WHERE age = 25 OR 31 = age OR age = 40;
SELECT * FROM users WHERE age < 25 OR age = 25;
SELECT name FROM users WHERE name = 'Ann' OR name > 'B' AND name < 'C';
SELECT * FROM users a LEFT JOIN users b ON b.age = a.id OR b.name = a.name;
SELECT * FROM users a, users b WHERE a.age = b.id OR a.age = b.age;
