-- The suffixes that the Porter stemmer removes.
CREATE VIRTUAL TABLE docs USING fts5(body, tokenize = porter);
INSERT INTO docs VALUES ('caresses ties feed plastered conflated troubled sized hopping filing happy conditional valency hesitancy conformably radically differently vilely analogously organization predication operator feudalism decisiveness callousness formality sensitivity sensibility geology');
INSERT INTO docs VALUES ('triplicate formative formalize electricity goodness revival allowance inference airliner gyroscopic adjustable defensible irritant replacement dependent adoption communism activate angularity homologous effective bowdlerize cease');
