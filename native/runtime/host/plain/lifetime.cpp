// The end of a process that this library is preloaded into.
#include "runtime/host/plain/lifetime.h"

#include <pthread.h>
#include <unistd.h>

#include <cstdlib>

#include "runtime/common/process.h"
#include "runtime/host/plain/next.h"
#include "runtime/report/counters.h"
#include "runtime/report/records.h"

namespace cusan {
namespace {

/// The same as ThreadSanitizer's.
constexpr int kReported = 66;

/// The child of a vfork shares this memory, and its end is not ours. Zero once the end has been seen to.
constinit std::atomic<pid_t> process = 0;

/// Registered before the program starts, so it runs after all its destructors. glibc lets it call exit again.
void atExit(int status, void*) {
  if (const int wanted = finishWith(status); wanted != status) std::exit(wanted);
}

}  // namespace

int finishWith(int status) {
  pid_t self = getpid();
  if (!processStarted() || !process.compare_exchange_strong(self, 0)) return status;
  finishProcess();
  const uint64_t reports = valueOf(Counter::Reports);
  if (reports > 0) printError(Words() << "ThreadSanitizer: reported " << reports << " warnings\n");
  // Whoever reads the records knows of the reports, and needs the program's own status.
  return reports > 0 && !recordsWanted() ? kReported : status;
}

bool isEnding() { return process == 0; }

// Python's multiprocessing ends its workers this way.
CUSAN_INTERPOSE(void, _exit, (int status)) { next__exit.as<void(int)>()(finishWith(status)); }
CUSAN_INTERPOSE(void, _Exit, (int status)) { next__Exit.as<void(int)>()(finishWith(status)); }
CUSAN_INTERPOSE(void, quick_exit, (int status)) { next_quick_exit.as<void(int)>()(finishWith(status)); }

namespace {

[[gnu::constructor]] void watchForEnd() {
  // Signal handlers call it, where a look-up is not safe.
  next__exit.as<void(int)>();
  process = getpid();
  pthread_atfork(nullptr, nullptr, [] { process = getpid(); });
  on_exit(atExit, nullptr);
}

}  // namespace
}  // namespace cusan
