-- Unix times and local time.
SELECT datetime(1700000000, 'unixepoch'), datetime(1700000000.5, 'auto'), datetime(2460000, 'auto'), datetime(2460000, 'julianday'), date(1e18, 'unixepoch');
SELECT datetime('2024-06-01 12:00', 'localtime'), datetime('2024-06-01 12:00', 'utc'), datetime('1900-01-01', 'localtime'), datetime('2100-01-01', 'localtime', 'utc');
