-- LIMIT, IN and operators are offered to a virtual table.
SELECT value FROM json_each('[1,2,3]') LIMIT 2 OFFSET 1;
SELECT value FROM json_each('[1,2,3]') WHERE key BETWEEN 0 AND 1 ORDER BY key LIMIT 1 + 1;
SELECT value FROM json_each('["a"]') WHERE value GLOB 'a*' AND key NOTNULL AND 3 <> atom AND like('a', value) ORDER BY key DESC NULLS FIRST LIMIT 1;
SELECT a.value FROM json_each(b.value) a, json_each('[[1]]') b, json_each(a.value) c WHERE c.key IS NULL;
