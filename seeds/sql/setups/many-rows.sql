CREATE TABLE users(id INTEGER PRIMARY KEY, name TEXT, age INT, score REAL);
CREATE TABLE orders(id, user_id, item, price, day);
CREATE TABLE notes(id, body, data);
CREATE INDEX by_age ON users(age, name);
WITH n(i) AS (SELECT 1 UNION ALL SELECT i+1 FROM n LIMIT 60) INSERT INTO users SELECT i, printf('%.90c',char(64+i)), 20+i%3, i/4.0 FROM n;
INSERT INTO orders SELECT id, id%7, 'pen', score, date(2460000+id) FROM users LIMIT 12;
INSERT INTO notes VALUES (1,hex(zeroblob(3000)),'{"a":[1,2]}');
