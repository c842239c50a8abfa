/* What a worker needs between Atheris and a native target. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

typedef int (*Harness)(const uint8_t *data, size_t size);
typedef size_t (*Mutator)(uint8_t *data, size_t size, size_t max_size, unsigned seed);

Harness fuzzcars_harness;
Mutator fuzzcars_mutator;

/* The arguments are static, since a harness may keep them. */
void fuzzcars_initialize(int (*initialize)(int *argc, char ***argv)) {
  static char name[] = "fuzzcars", *words[] = {name, NULL}, **argv = words;
  static int argc = 1;
  initialize(&argc, &argv);
}

/* A Python bytes object has slack at both ends, in which ASan would miss a read past the input. */
void fuzzcars_run(const uint8_t *data, size_t size) {
  uint8_t *copy = malloc(size);
  memcpy(copy, data, size);
  fuzzcars_harness(copy, size);
  free(copy);
}

/* A preloaded libFuzzer looks this name up when the process starts, before Atheris can offer its own. So
   this file is preloaded too, where there is a mutator to forward to. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed) {
  return fuzzcars_mutator(data, size, max_size, seed);
}
