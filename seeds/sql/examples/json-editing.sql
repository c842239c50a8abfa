-- Setting, inserting, replacing and removing.
SELECT json_set('{"a":1}', '$.a', 2, '$.b.c', 'x', '$.d[0]', json('[1]'), '$.e', 1.5), json_set('[1]', '$[#]', 2, '$[#]', 3), json_set('1', '$', 'x');
SELECT json_insert('{"a":1}', '$.a', 2, '$.b', NULL), json_replace('{"a":1}', '$.a', 'x', '$.b', 3), json_replace('1', '$', 2);
SELECT json_remove('[0,1,{"a":2,"b":3}]', '$[0]', '$[1].a', '$[9]'), json_remove('{}', '$'), json_remove('[1]');
SELECT json_patch('{"a":{"b":1,"c":2},"d":3}', '{"a":{"b":null,"e":{"f":null}},"d":[4],"g":5}'), json_patch('[1]', '{"a":null}'), json_patch('{}', '2');
