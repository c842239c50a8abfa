-- json, json_valid and json_type.
SELECT json(' { "a" : [1, -2.5e+3, true, false, null, "x\n\u00e9"], "b" : {}, "c" : [] } ');
SELECT json_valid('{"a":1,}'), json_valid('[01]'), json_valid('"\x"'), json_valid('1.e'), json_valid('-'), json_valid('[1 2]'), json_valid('{1:2}'), json_valid('nul'), json_valid(NULL), json_valid('1 x');
SELECT json_type('[1]'), json_type('{"a":1.5}', '$.a'), json_type('{}', '$.b'), json_array_length('[1,[2,3]]'), json_array_length('[1,[2,3]]', '$[1]');
