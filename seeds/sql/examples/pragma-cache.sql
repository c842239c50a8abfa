-- Pragmas that size the page cache.
PRAGMA cache_size = 5;
PRAGMA cache_size = -100;
PRAGMA cache_size;
PRAGMA default_cache_size = 50;
PRAGMA default_cache_size;
PRAGMA cache_spill = 10;
PRAGMA cache_spill;
PRAGMA mmap_size = 0x10000;
PRAGMA mmap_size;
PRAGMA max_page_count = 100;
PRAGMA shrink_memory;
PRAGMA threads = 2;
PRAGMA busy_timeout = 10;
