/* A parser of words.lark with two planted faults. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

static int overflow(size_t size) {
  volatile char *volatile block = malloc(size);
  block[size] = 1;
  free((char *)block);
  return 0;
}

static int use_freed(size_t size) {
  volatile char *volatile block = malloc(size);
  free((char *)block);
  return block[0];
}

int parse(const uint8_t *data, size_t size) {
  if (size > 6 && !memcmp(data, "write ", 6)) return overflow(size);
  if (size > 5 && !memcmp(data, "read ", 5)) return use_freed(size);
  int spaces = 0;
  for (size_t i = 0; i < size; i++)
    if (data[i] == ' ') spaces++;
  return spaces;
}
