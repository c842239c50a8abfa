-- Every strftime conversion.
SELECT strftime('%Y-%m-%d %H:%M:%S %f', '2024-02-29 13:14:15.678'), strftime('%j %J %s %w %W %%', '2024-12-31'), strftime('%Q', '2024-01-01'), strftime(NULL), strftime('day %d', 0, 'unixepoch');
