-- Refused: malformed JSON, paths and arguments.
SELECT json('{"a":');
SELECT json_extract('{}', 'a');
SELECT json_extract('[1]', '$[x]');
SELECT json_extract('{}', '$."a');
SELECT json_array(x'00');
SELECT json_object('a');
SELECT json_object(1, 2);
SELECT json_set('{}', '$.a');
SELECT json_replace('{}', '$.a');
SELECT json_patch('{}', '{');
SELECT * FROM json_each('[');
SELECT * FROM json_tree('[]', 'x');
