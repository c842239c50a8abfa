-- Pragmas as table-valued functions.
CREATE TABLE users(id INTEGER PRIMARY KEY, name TEXT, age INT, score REAL);
INSERT INTO users VALUES (1,'Ann',31,8.5),(2,'Bob',25,NULL),(3,'Cy',31,6);
CREATE INDEX by_age ON users(age);
SELECT t.name, c.name FROM sqlite_schema t, pragma_table_info(t.name) c;
SELECT *, rowid, arg, schema FROM pragma_index_list('users', 'main');
SELECT * FROM pragma_page_size, pragma_user_version, pragma_database_list;
SELECT 'ok' IN pragma_quick_check('users');
