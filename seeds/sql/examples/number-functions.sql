-- abs, round, sign, min, max and random.
SELECT abs(-3), abs(-2.5), abs('x'), abs(NULL), sign(-2), sign(0.0), sign('3'), sign('x');
SELECT round(2.5), round(-2.5), round(3.14159, 2), round(1e300, 2), round(1.5, -1), round(1.5, 99), round(NULL), round(1, NULL);
SELECT min(3, 1.5, 'a'), max('a', 'B' COLLATE NOCASE), max(1, NULL), typeof(random()), length(randomblob(100)), length(randomblob(0));
