-- Full-text tokenizers and prefix indexes.
CREATE VIRTUAL TABLE stems USING fts5(body, tokenize = 'porter ascii', prefix = '2 3');
CREATE VIRTUAL TABLE words USING fts5(body, tokenize = "unicode61 remove_diacritics 2 tokenchars '-' separators 'x' categories 'L* N*'");
CREATE VIRTUAL TABLE grams USING fts5(body, tokenize = trigram);
INSERT INTO stems VALUES ('running ponies agreed relational hopefulness digitizer electrical adjustment controlling Café well-known');
INSERT INTO words SELECT * FROM stems;
INSERT INTO grams SELECT * FROM stems;
SELECT * FROM stems('run OR po*'), words('cafe'), grams WHERE grams.body LIKE '%onie%';
