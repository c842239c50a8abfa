-- Functions on text.
SELECT length('héllo'), length(x'0102'), length(1.5), length(NULL), upper('aé'), lower('AB'), 'a' || 1 || NULL;
SELECT trim('  a '), ltrim('xxéa', 'xé'), rtrim('a..', '.'), trim('a', NULL), trim('a', ''), trim(NULL);
SELECT replace('banana', 'an', 'ANNA'), replace('abc', '', 'x'), replace('abc', 'b', ''), replace('a', NULL, 'b'), replace('a', 'a', NULL);
SELECT instr('héllo', 'l'), instr(x'010203', x'03'), instr('abc', x'62'), instr('a', ''), instr(NULL, 'a'), instr('a', 'z');
