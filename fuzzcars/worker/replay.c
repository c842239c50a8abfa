/* The main program of a coverage build: replay SOCKET SECONDS MEGABYTES INPUTS.

   Each message on the socket is a big-endian 32-bit length and that many bytes. The first, which is empty, says
   that the target has started. Then each input is answered by one byte (a verdict) and a bit for each edge.

   A child runs INPUTS inputs, and then another takes its place. Its edges, like the profile's counters, are in
   shared memory, so they count even if it crashes or hangs. A target that has started threads, which a child would
   lack, runs its inputs in this process instead. */
#include <arpa/inet.h>
#include <limits.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/uio.h>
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
static int connection;
static enum { WAITING, OWING, DISMISSED } *state; /* of the child, which owes an answer while an input runs */

void __sanitizer_cov_trace_pc_guard_init(uint32_t *first, uint32_t *end) {
  if (reply) return;
  for (uint32_t *guard = first; guard < end; guard++) *guard = guard - first;
  reply_size = sizeof *reply + (end - first) / 8 + 1;
  reply = mmap(NULL, reply_size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
}

void __sanitizer_cov_trace_pc_guard(uint32_t *guard) { reply->edges[*guard / 8] |= 1 << *guard % 8; }

/* A harness with a mutator of its own refers to this, and a replay never mutates. */
__attribute__((weak)) size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size) { return size; }

static void run(const uint8_t *data, size_t size, double seconds) {
  struct itimerval timer = {.it_value = {seconds, (long)(seconds * 1e6) % 1000000}};
  setitimer(ITIMER_REAL, &timer, NULL);
  if (&fuzzcars_refused) fuzzcars_refused = 0;
  int result = LLVMFuzzerTestOneInput(data, size);
  reply->verdict = result == -1 || (&fuzzcars_refused && fuzzcars_refused) ? REFUSED : ACCEPTED;
  setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
}

static int has_threads(void) {
  struct stat tasks;
  return stat("/proc/self/task", &tasks) == 0 && tasks.st_nlink > 3; /* ".", its name, and one for each */
}

static int receive(void *bytes, size_t size) {
  return !size || recv(connection, bytes, size, MSG_WAITALL) == (ssize_t)size;
}

static int answer(uint32_t size) {
  struct iovec parts[] = {{&(uint32_t){htonl(size)}, sizeof size}, {reply, size}};
  return writev(connection, parts, 2) >= 0;
}

static void serve(long inputs, double seconds, rlim_t megabytes) {
  setrlimit(RLIMIT_DATA, &(struct rlimit){megabytes << 20, megabytes << 20});
  setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
  for (pid_t self = getpid(); inputs--; *state = WAITING) {
    uint32_t size;
    uint8_t *data;
    if (!receive(&size, sizeof size) || !receive(data = malloc(ntohl(size)), ntohl(size))) {
      *state = DISMISSED;
      return;
    }
    memset(reply, 0, reply_size);
    *state = OWING;
    run(data, ntohl(size), seconds);
    free(data);
    if (getpid() != self || !answer(reply_size)) return; /* the target has forked, or closed the socket */
  }
}

int main(int argc, char **argv) {
  connection = atoi(argv[1]);
  double seconds = atof(argv[2]);
  rlim_t megabytes = atol(argv[3]);
  long inputs = atol(argv[4]);
  state = mmap(NULL, sizeof *state, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  argv[argc = 1] = NULL;
  if (LLVMFuzzerInitialize) LLVMFuzzerInitialize(&argc, &argv);
  int threaded = has_threads();
  answer(0);

  while (*state != DISMISSED) {
    pid_t child = threaded ? 0 : fork();
    if (child < 0) return 1;
    if (child == 0) serve(threaded ? LONG_MAX : inputs, seconds, megabytes), _exit(0);
    waitpid(child, NULL, 0);
    if (*state == OWING) *state = WAITING, answer(reply_size);
  }
  _exit(0);
}
