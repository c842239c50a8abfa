-- Simple and searched CASE, iif and coalesce.
CREATE TABLE users(id INTEGER PRIMARY KEY, name TEXT, age INT, score REAL);
INSERT INTO users VALUES (1,'Ann',31,8.5),(2,'Bob',25,NULL),(3,'Cy',31,6);
SELECT CASE age WHEN 25 THEN 'young' WHEN 31 THEN 'older' END, CASE WHEN score > 7 THEN 1 WHEN score IS NULL THEN 2 ELSE 3 END FROM users;
SELECT iif(age > 30, name, NULL), coalesce(score, NULL, 0), ifnull(score, -1), nullif(age, 31), nullif(name COLLATE NOCASE, 'ANN') FROM users;
