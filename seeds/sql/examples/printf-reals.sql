-- printf with floating-point conversions.
SELECT printf('%f %.2f %10.3f %-10.1f| %010.2f %+.0f %#.0f % f', 1.5, 2.345, -3, 4, -5.5, 6.5, 7, 8);
SELECT printf('%e %.2E %g %G %#g %!.20g %g %.0g %!g', 12345.678, 1e-10, 0.0001, 1e-120, 1.0, 0.1, 1e100, 25, 2.0);
SELECT printf('%f %+f %e %.300f %f', 1e999, 1e999, -1e999, 1e-200, 1e200);
