-- INSERT with ON CONFLICT.
CREATE TABLE users(id INTEGER PRIMARY KEY, name TEXT UNIQUE, age INT, score REAL);
INSERT INTO users VALUES (1,'Ann',31,8.5),(2,'Bob',25,7);
INSERT INTO users VALUES (1,'Cy',1,1) ON CONFLICT (id) DO UPDATE SET score = score + excluded.score, name = excluded.name;
INSERT INTO users AS u VALUES (3,'Bob',9,9) ON CONFLICT (name) DO UPDATE SET (age, score) = (excluded.id, 0) WHERE u.age > 1;
INSERT INTO users SELECT * FROM users WHERE TRUE ON CONFLICT DO NOTHING;
INSERT INTO users VALUES (2,'Cy',0,0) ON CONFLICT (name) DO NOTHING ON CONFLICT (id) DO UPDATE SET age = 1 ON CONFLICT DO UPDATE SET age = 2;
