-- Date arithmetic.
SELECT date('2024-01-31', '+1 month'), date('2024-01-31', '-14.5 months'), date('2024-02-29', '+1.5 years', '-3 days');
SELECT datetime('2024-01-01', '+36 hours', '-90 minutes', '1.5 seconds', '+01:30', '-00:00:30.5');
SELECT date('2024-05-17', 'start of month'), date('2024-05-17', 'start of year', 'weekday 1'), datetime('2024-05-17 10:00', 'start of day');
SELECT date('2024-01-01', 'weekday 9'), date('2024-01-01', '+1 week'), date('2024-01-01', 'start of time'), date('2024-01-01', '+1x');
