-- printf with integer conversions.
SELECT printf('%d %5i %-5d| %05d %+d % d %,d %.8d %ld %lld', 1, 2, 3, -4, 5, 6, 1234567, 8, 9, -9223372036854775808);
SELECT printf('%u %x %#X %#o %p %r %r %r %*d %-*d %.*d %%', -1, 255, 255, 8, 1, 1, 12, 23, 4, 1, -4, 2, -3, 3);
SELECT format('%.100d %0100d %n%', 1, 2), printf('%d'), printf(NULL), printf(), printf('%y');
