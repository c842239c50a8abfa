-- substr with every sign of start and length.
SELECT substr('héllo', 2), substr('héllo', 2, 2), substr('héllo', -3, 2), substr('hello', 0, 2), substr('hello', 4, -2), substr('hello', -9, 6), substr('hello', 2, -5);
SELECT substr(x'010203', 2, 9), substr(x'010203', -1), substring(12345, 2, 2), substr(NULL, 1), substr('a', NULL), substr('a', 1, NULL), substr('hello', -9, 2);
