-- LIKE and GLOB patterns.
SELECT 'abc' LIKE 'A_c', 'abc' LIKE '%%_c', 'a%c' LIKE 'a\%c' ESCAPE '\', 'a%' LIKE '%!%' ESCAPE '!', 'héé' LIKE '%é', 'a' NOT LIKE NULL, 'a' LIKE 'a' ESCAPE NULL, 'a%' LIKE 'a%%' ESCAPE '%', 'a' LIKE '%__';
SELECT 'abc' GLOB 'a?c', 'abc' GLOB '*[b-d]', 'a]' GLOB 'a[]x]', 'abc' GLOB '[^x-z]*', 'a-' GLOB '*[a-]', 'ab' NOT GLOB 'a[', 'abab' GLOB '*b*x', like('a%', 'ab'), glob('*', x'61');
PRAGMA case_sensitive_like = ON;
SELECT 'abc' LIKE 'A%';
