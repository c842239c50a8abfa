-- Pragmas that read and write the database header.
PRAGMA user_version = 7;
PRAGMA application_id = 0x1234;
PRAGMA schema_version = 9;
PRAGMA user_version;
PRAGMA schema_version;
PRAGMA data_version;
PRAGMA page_size;
PRAGMA temp.page_count;
PRAGMA temp_store = MEMORY;
PRAGMA temp_store = 1;
PRAGMA temp_store;
PRAGMA writable_schema = RESET;
