-- printf with text conversions.
SELECT printf('%s|%10s|%-10s|%.2s|%!5.2s|%z', 'a', 'b', 'c', 'hello', 'héé', NULL);
SELECT printf('%c|%5c|%.3c|%-6.2c|%8.3c|%c', 'abc', 'é', 'x', '€', 'y', '');
SELECT printf('%q %Q %Q %w %.3q %!.2Q %q %9q', 'it''s', 'a', NULL, 'a"b', 'ab''cd', 'ééé', NULL, 'x'), printf('%Q', hex(zeroblob(90)));
