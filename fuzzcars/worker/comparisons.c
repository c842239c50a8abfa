/* Linked into a target with --wrap, to spare libFuzzer the comparisons with 0. They teach it nothing, and with
   UBSan's checks of each pointer they would take a fifth of the time. */
#include <stdint.h>

#define UNLESS_ZERO(hook, type) \
  void __real_##hook(type constant, type value); \
  __attribute__((visibility("hidden"))) void __wrap_##hook(type constant, type value) { \
    if (constant) __real_##hook(constant, value); \
  }

UNLESS_ZERO(__sanitizer_cov_trace_const_cmp4, uint32_t)
UNLESS_ZERO(__sanitizer_cov_trace_const_cmp8, uint64_t)
