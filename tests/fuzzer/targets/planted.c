/* A small parser with planted faults. The first word of an input chooses one. */
#include <assert.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define APART __attribute__((noinline)) static

static volatile int sink;
static void *volatile kept;

APART void read_past_input(const uint8_t *data, size_t size) { sink = data[size]; }

APART void use_after_free(void) {
  volatile char *block = malloc(8);
  free((void *)block);
  sink = block[0];
}

APART void fail_assertion(size_t size) { assert(size == 0); }

APART void step(void) { sink++; }

APART void spin(void) {
  for (;;) step();
}

APART void hoard(void) {
  for (;;) kept = memset(malloc(1 << 22), 1, 1 << 22);
}

APART void leak(void) {
  kept = malloc(24);
  kept = NULL;
}

APART int descend(int depth) { return sink = descend(depth + 1) + sink; }

static int starts_with(const uint8_t *data, size_t size, const char *word) {
  uint32_t hash = 0, wanted = 0; /* by hash, so that fuzzing finds no fault that a test did not ask for */
  size_t length = strlen(word);
  if (size < length) return 0;
  for (size_t i = 0; i < length; i++) {
    hash = hash * 1000003 + data[i];
    wanted = wanted * 1000003 + (uint8_t)word[i];
  }
  return hash == wanted;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
#ifdef THREE_FAULTS
  if (size && data[0] == 'A') read_past_input(data, size);
  if (size && data[0] == 'B') use_after_free();
  if (size && data[0] == 'C') fail_assertion(size);
#endif
  if (starts_with(data, size, "hang-now")) spin();
  if (starts_with(data, size, "hoard-now")) hoard();
  if (starts_with(data, size, "leak-now")) leak();
  if (starts_with(data, size, "recurse-now")) descend(0);
  if (starts_with(data, size, "allocate-now")) kept = malloc((size_t)1 << 36);
  if (starts_with(data, size, "exit-now")) exit(0);
  for (size_t i = 0; i < size && i < 64; i++) {
    if (data[i] == '[') step();
    if (data[i] == ']') sink--;
  }
  return 0;
}
