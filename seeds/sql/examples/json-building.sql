-- Building JSON from SQL values.
CREATE TABLE users(id INTEGER PRIMARY KEY, name TEXT, age INT, score REAL);
INSERT INTO users VALUES (1,'Ann',31,8.5),(2,'Bob',25,NULL),(3,'Cy',31,6);
SELECT json_object('id', id, 'name', name, 'tags', json_array(score, NULL, json('{}'), char(1, 10, 34, 92))), json_quote(name), json_array(), json_array(hex(zeroblob(200))) FROM users;
SELECT json_group_array(name), json_group_object(name, json_array(age)) FROM users;
SELECT json_group_array(id), json_group_object(name, id) FROM users WHERE 0;
SELECT json_group_array(json_array(name, '"')) OVER w, json_group_object(name, age) OVER w FROM users WINDOW w AS (ROWS 1 PRECEDING);
