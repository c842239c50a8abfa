/* The main program of a coverage build: replay SOCKET SECONDS MEGABYTES.

   Each message on the socket is a big-endian 32-bit length and that many bytes. The first, which is empty, says
   that the target has started. Then each input is answered by one byte (a verdict) and a bit for each edge.

   Each input runs in a child of its own. Its edges, like the profile's counters, are in shared memory, so they
   count even if it crashes or hangs. A target that has started threads, which a child would lack, runs its inputs
   in this process instead. */
#include <arpa/inet.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
__attribute__((weak)) int LLVMFuzzerInitialize(int *argc, char ***argv);
__attribute__((weak)) extern int fuzzcars_refused;

enum { DIED, ACCEPTED, REFUSED };

static struct {
  uint8_t verdict, edges[];
} *reply;
static uint32_t reply_size;

void __sanitizer_cov_trace_pc_guard_init(uint32_t *first, uint32_t *end) {
  if (reply) return;
  for (uint32_t *guard = first; guard < end; guard++) *guard = guard - first;
  reply_size = sizeof *reply + (end - first) / 8 + 1;
  reply = mmap(NULL, reply_size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
}

void __sanitizer_cov_trace_pc_guard(uint32_t *guard) { reply->edges[*guard / 8] |= 1 << *guard % 8; }

/* A harness with a mutator of its own refers to this, and a replay never mutates. */
__attribute__((weak)) size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size) { return size; }

static void run(const uint8_t *data, size_t size, double seconds, rlim_t megabytes) {
  struct itimerval timer = {.it_value = {seconds, (long)(seconds * 1e6) % 1000000}};
  setitimer(ITIMER_REAL, &timer, NULL);
  setrlimit(RLIMIT_DATA, &(struct rlimit){megabytes << 20, megabytes << 20});
  setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
  if (&fuzzcars_refused) fuzzcars_refused = 0;
  int result = LLVMFuzzerTestOneInput(data, size);
  reply->verdict = result == -1 || (&fuzzcars_refused && fuzzcars_refused) ? REFUSED : ACCEPTED;
  setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
}

static int has_threads(void) {
  struct stat tasks;
  return stat("/proc/self/task", &tasks) == 0 && tasks.st_nlink > 3; /* ".", its name, and one for each */
}

static void answer(FILE *stream, uint32_t size) {
  fwrite(&(uint32_t){htonl(size)}, sizeof size, 1, stream);
  fwrite(reply, 1, size, stream);
  fflush(stream);
}

int main(int argc, char **argv) {
  FILE *requests = fdopen(atoi(argv[1]), "r"), *answers = fdopen(atoi(argv[1]), "w");
  double seconds = atof(argv[2]);
  rlim_t megabytes = atol(argv[3]);
  argv[argc = 1] = NULL;
  if (LLVMFuzzerInitialize) LLVMFuzzerInitialize(&argc, &argv);
  int threaded = has_threads();
  answer(answers, 0);

  for (uint32_t size; fread(&size, sizeof size, 1, requests) == 1;) {
    size = ntohl(size);
    uint8_t *data = malloc(size);
    if (fread(data, 1, size, requests) != size) return 1;
    memset(reply, 0, reply_size);
    pid_t child = threaded ? 0 : fork();
    if (child < 0) return 1;
    if (child == 0) run(data, size, seconds, megabytes);
    if (child == 0 && !threaded) _exit(0);
    if (child > 0) waitpid(child, NULL, 0);
    free(data);
    answer(answers, reply_size);
  }
  return 0;
}
