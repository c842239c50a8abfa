-- Column affinity on storing and comparing.
CREATE TABLE kinds(t TEXT, n NUMERIC, i INTEGER, r REAL, b BLOB, c CLOB, f FLOAT, d DOUBLE PRECISION);
INSERT INTO kinds VALUES (500,'500.0','5e2',500,'500',1.5,'x',140737488355328),(1.5,'a',2.0,'7',7,NULL,3,'1e400');
SELECT typeof(t), typeof(n), t < 60, n < '60', r = '500', b = 500, t = i, c = b, r || '', i IN ('500'), t IN (SELECT r FROM kinds) FROM kinds;
CREATE INDEX by_real ON kinds(r, d);
SELECT r, d FROM kinds WHERE r > '5' ORDER BY r;
