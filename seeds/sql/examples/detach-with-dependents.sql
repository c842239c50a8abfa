-- Temporary objects that outlive the database that they name.
ATTACH ':memory:' AS aux;
CREATE TABLE aux.notes(body);
CREATE TEMP VIEW bodies AS SELECT body FROM notes;
CREATE TEMP TRIGGER noted AFTER INSERT ON aux.notes BEGIN SELECT 1; END;
PRAGMA aux.schema_version = 99;
SELECT * FROM bodies;
DETACH aux;
