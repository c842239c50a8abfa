-- quote, hex, char and unicode.
SELECT quote('it''s'), quote(1), quote(0.1), quote(1.0 / 3), quote(x'00ff'), quote(NULL), quote(1e999);
SELECT hex('é'), hex(12), hex(NULL), char(65, 233, 8364, 128512, -1), char(), unicode('€'), unicode(''), unicode(CAST(x'f8' AS TEXT));
SELECT typeof(1), typeof(1.0), typeof(''), typeof(x''), typeof(NULL);
