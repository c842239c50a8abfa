-- The forms in which a moment can be written.
SELECT date('2024-02-29'), time('12:34'), time('12:34:56.789'), datetime('2024-02-29T23:59:59Z'), datetime('2024-02-29 01:00 +02:30'), datetime('10:00-05:00');
SELECT datetime(2460000.5), datetime('2460000'), date('-0044-03-15'), julianday('2000-01-01'), unixepoch('2024-01-01');
SELECT date('2024-13-01'), date('soon'), time('25:00'), time('10:00+'), date(NULL), date(1e12), date('9999-12-31', '+1 day');
SELECT typeof(date()), typeof(time('now')), typeof(CURRENT_DATE || CURRENT_TIME || CURRENT_TIMESTAMP);
