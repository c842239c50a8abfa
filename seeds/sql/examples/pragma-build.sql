-- Pragmas and functions that describe the library.
PRAGMA function_list;
PRAGMA module_list;
PRAGMA pragma_list;
PRAGMA collation_list;
PRAGMA compile_options;
SELECT sqlite_version(), sqlite_source_id(), sqlite_compileoption_get(0), sqlite_compileoption_used('SQLITE_THREADSAFE'), sqlite_log(1, 'note'), subtype(json('1'));
