// Loses two nodes that point to each other, so LeakSanitizer calls them and their name indirect leaks.
#include <stdint.h>
#include <stdlib.h>

#define APART __attribute__((noinline)) static

struct node {
  struct node *next;
  char *name;
};
static struct node *volatile kept;

APART void add_name(size_t size) { kept->name = calloc(size, 1); }

APART void lose_ring(size_t size) {
  kept = malloc(sizeof *kept);
  kept->next = malloc(sizeof *kept);
  kept->next->next = kept;
  add_name(size);
  kept = NULL;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  if (size && data[0] == 'r') lose_ring(size);
  return 0;
}
