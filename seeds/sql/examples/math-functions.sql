-- The mathematical functions.
SELECT ceil(1.2), ceiling(-1), floor(-1.2), trunc(1.9), ceil('x'), sqrt(2), sqrt(-1), exp(1), pow(2, 10), power(2, 'x'), mod(7, 2.5), pi();
SELECT ln(2), ln(0), log(100), log(2, 8), log(1, 8), log(2, -1), log10(1000), log2(8), degrees(1), radians(180);
SELECT sin(1), cos(1), tan(1), asin(1), acos(2), atan(1), atan2(1, 2), sinh(1), cosh(1), tanh(1), asinh(1), acosh(2), atanh(0.5);
