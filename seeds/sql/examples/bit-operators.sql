-- Bitwise operators and shifts.
SELECT 12 & 10, 12 | 3, ~5, ~NULL, 1 << 62, 1 << 64, -8 >> 1, -8 >> 70, 8 << -2, 8 >> -2, NULL & 1, 1.9 | '6', 1e30 & 1, -1e30 | 0;
