/* Runs an SQL script, statement by statement, on a new database in memory. An error ends only its statement. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "sqlite3.h"

int fuzzcars_refused;

/* A slow query is no fault, and it starves the fuzzer. The count of instructions stops most of them, always
   at the same place. The clock is for the few whose single instructions are slow. */
enum { INSTRUCTIONS_PER_CHECK = 250, MAX_INSTRUCTIONS = 200000, MAX_CPU_MILLISECONDS = 400 };

struct budget {
  long instructions;
  clock_t deadline;
};

static int spend(void *state) {
  struct budget *budget = state;
  budget->instructions -= INSTRUCTIONS_PER_CHECK;
  if (clock() > budget->deadline) budget->instructions = 0;
  return budget->instructions <= 0;
}

/* Refuses whatever names a file, and the pragmas whose effect outlives the connection. */
static int guard(void *state, int action, const char *subject, const char *value, const char *schema,
                 const char *trigger) {
  int allowed = 1;
  if (action == SQLITE_ATTACH)
    allowed = subject && (subject[0] == '\0' || strcmp(subject, ":memory:") == 0);
  else if (action == SQLITE_PRAGMA)
    allowed = sqlite3_strlike("%store_directory", subject, 0) && sqlite3_strlike("%heap_limit", subject, 0);
  return allowed ? SQLITE_OK : SQLITE_DENY;
}

static int fixed_time(sqlite3_vfs *vfs, sqlite3_int64 *julian_milliseconds) {
  *julian_milliseconds = 212570913600000; /* noon on 1 January 2024 */
  return SQLITE_OK;
}

/* With a callback, SQLite renders every value as text. */
static int read_row(void *state, int columns, char **values, char **names) { return 0; }

static sqlite3 *open_database(struct budget *budget) {
  sqlite3 *db;
  sqlite3_vfs_find(NULL)->xCurrentTimeInt64 = fixed_time;
  sqlite3_hard_heap_limit64(64 * 1024 * 1024);
  sqlite3_test_control(SQLITE_TESTCTRL_PRNG_SEED, 1, NULL);
  if (sqlite3_open_v2(":memory:", &db, SQLITE_OPEN_MEMORY | SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, NULL))
    abort();
  sqlite3_set_authorizer(db, guard, NULL);
  sqlite3_progress_handler(db, INSTRUCTIONS_PER_CHECK, spend, budget);
  sqlite3_db_config(db, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
  sqlite3_limit(db, SQLITE_LIMIT_LENGTH, 100000);
  sqlite3_limit(db, SQLITE_LIMIT_VDBE_OP, 25000);
  sqlite3_limit(db, SQLITE_LIMIT_LIKE_PATTERN_LENGTH, 250);
  return db;
}

/* The length of the first statement. A semicolon in a string, a comment or a trigger does not end one. */
static size_t statement_length(char *script, struct budget *budget) {
  for (char *end = script; (end = strchr(end, ';'));) {
    char following = *++end;
    *end = '\0';
    int complete = sqlite3_complete(script);
    *end = following;
    if (complete || spend(budget)) return end - script;
  }
  return strlen(script);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  struct budget budget = {MAX_INSTRUCTIONS, clock() + MAX_CPU_MILLISECONDS * (CLOCKS_PER_SEC / 1000)};
  sqlite3 *db = open_database(&budget);
  char *script = strndup((const char *)data, size), *rest = script;

  fuzzcars_refused = 0;
  while (*rest && budget.instructions > 0) {
    char *statement = strndup(rest, statement_length(rest, &budget));
    if (sqlite3_exec(db, statement, read_row, NULL, NULL) != SQLITE_OK) fuzzcars_refused = 1;
    rest += strlen(statement);
    free(statement);
    if (clock() > budget.deadline) break;
  }
  if (*rest) fuzzcars_refused = 1;

  free(script);
  sqlite3_close(db);
  return 0;
}
