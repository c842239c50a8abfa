-- Paths and the arrow operators.
CREATE TABLE notes(id INTEGER PRIMARY KEY, body TEXT, data TEXT);
INSERT INTO notes VALUES (1, 'a', '{"a":[1,2.5,{"b":null}],"c d":true,"s":"\"\\\/\b\f\n\r\t\u0041\u00e9\u20ac\ud83d\ude00","n":[-9223372036854775808,9223372036854775808,99999999999999999999]}');
SELECT json_extract(data, '$.a[1]'), json_extract(data, '$."c d"', '$.x', '$.a[#-1].b'), json_extract(data, '$.s'), json_extract(data, '$.a[9]') FROM notes;
SELECT data -> 'a' -> 2, data ->> '$.a[0]', data -> 's', data -> 'n' ->> 0, data ->> '$.n[1]', data ->> '$.n[2]', data ->> 'c d', data -> 'a' ->> '[0]' FROM notes;
