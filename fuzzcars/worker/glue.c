/* What a worker needs between Atheris and a native target. */
#include <sanitizer/allocator_interface.h>
#include <sanitizer/lsan_interface.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef int (*Harness)(const uint8_t *data, size_t size);
typedef size_t (*Mutator)(uint8_t *data, size_t size, size_t max_size, unsigned seed);

/* What a run can tell. harness.py has the same numbers. */
enum { REFUSED = 1, PRINTED = 2, SWAPPED_MEMORY = 4, KEPT_BLOCKS_SHIFT = 3 };

Harness fuzzcars_harness;
Mutator fuzzcars_mutator;
int *fuzzcars_refusal; /* the harness's own fuzzcars_refused, if it has one */
int fuzzcars_watch_output;

static long live_blocks;
static uintptr_t live_addresses; /* their sum, which also changes where one block takes the place of another */

static void count_malloc(const volatile void *block, size_t size) {
  live_blocks++, live_addresses += (uintptr_t)block;
}

static void count_free(const volatile void *block) { live_blocks--, live_addresses -= (uintptr_t)block; }

/* Only what is allocated during an input can be its leak: Python leaks, and so may a target's start-up. */
__attribute__((constructor)) static void begin(void) {
  __lsan_disable();
  __sanitizer_install_malloc_and_free_hooks(count_malloc, count_free);
}

/* The arguments are static, since a harness may keep them. */
void fuzzcars_initialize(int (*initialize)(int *argc, char ***argv)) {
  static char name[] = "fuzzcars", *words[] = {name, NULL}, **argv = words;
  static int argc = 1;
  initialize(&argc, &argv);
}

int fuzzcars_run(const uint8_t *data, size_t size) {
  /* A Python bytes object has slack at both ends, in which ASan would miss a read past the input. */
  uint8_t *copy = memcpy(malloc(size), data, size);
  long blocks = live_blocks;
  uintptr_t addresses = live_addresses;
  if (fuzzcars_refusal) *fuzzcars_refusal = 0;
  __lsan_enable();
  int told = fuzzcars_harness(copy, size) == -1 || (fuzzcars_refusal && *fuzzcars_refusal) ? REFUSED : 0;
  __lsan_disable();
  long kept = live_blocks - blocks;
  if (live_addresses != addresses) told |= SWAPPED_MEMORY | (kept < 0 ? 0 : kept > 31 ? 31 : kept) << KEPT_BLOCKS_SHIFT;
  /* UBSan reports and goes on, so its output is the only sign. */
  if (fuzzcars_watch_output && lseek(2, 0, SEEK_END) > 0) told |= PRINTED;
  free(copy);
  return told;
}

/* A pointer that the target left on the dead part of the stack would make its block seem reachable. */
void fuzzcars_wipe_stack(void) {
  char dead[1 << 18];
  explicit_bzero(dead, sizeof dead);
}

/* A preloaded libFuzzer looks this name up when the process starts, before Atheris can offer its own. So
   this file is preloaded too, where there is a mutator to forward to. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed) {
  return fuzzcars_mutator(data, size, max_size, seed);
}
