-- Table-valued functions in joins, IN and grouping.
CREATE TABLE users(id INTEGER PRIMARY KEY, name TEXT, age INT, score REAL);
INSERT INTO users VALUES (1,'Ann',31,8.5),(2,'Bob',25,NULL),(3,'Cy',31,6);
SELECT DISTINCT value FROM json_each('[1,1,2]') ORDER BY value;
SELECT type, count(*) FROM json_each('[1,"a"]') WHERE key <> 5 AND value IS NOT NULL AND type LIKE 't%' AND atom IS NOT 3 GROUP BY type;
SELECT * FROM json_each WHERE json IN ('[1]', '[2]') AND (key, value) > (0, 0);
SELECT * FROM json_each j, users WHERE j.json = json_array(age) AND j.root IN ('$', '$[0]');
SELECT * FROM users RIGHT JOIN json_each('[1,9]') j ON value = users.id;
SELECT * FROM json_each WHERE json = '[1]' OR json = '[2]' AND key = 0;
