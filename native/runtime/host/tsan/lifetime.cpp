// The start and the end of an instrumented process.
#include <fcntl.h>
#include <sanitizer/common_interface_defs.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "runtime/common/marker.h"
#include "runtime/common/process.h"
#include "runtime/engine/call.h"
#include "runtime/host/guards/guards.h"
#include "runtime/host/tsan/bypass.h"
#include "runtime/host/tsan/interface.h"
#include "runtime/host/tsan/underpin.h"
#include "runtime/host/watcher.h"
#include "runtime/report/counters.h"
#include "runtime/report/records.h"

namespace cusan {
namespace {

[[gnu::used, gnu::retain, gnu::section(CUSAN_MARKER_SECTION)]] const char kMarker[] = "CuSan";

[[gnu::constructor(101)]] void start() {
  Watcher::instance();
  underpinInterceptors();
  startProcess();
  bypassInterceptorsInCuda();
  __sanitizer_set_death_callback([] { endRecords(true); });
}

/// MPI or a signal's handler may end the process within a call. ThreadSanitizer would take accesses that are still
/// being ignored for a fault of its own, and replace the exit status. In a handler none are, and on a new fiber
/// neither.
[[gnu::destructor]] void abandonCall() {
  if (!Call::inProgress()) return;
  guards::leaveLibrary();
  __tsan_switch_to_fiber(__tsan_create_fiber(0), 0);
}

/// Runs before ThreadSanitizer's own functions work, so it goes round libc.
bool isExecutable(const char* path) { return syscall(SYS_faccessat, AT_FDCWD, path, X_OK) == 0; }

}  // namespace

/// ThreadSanitizer puts a handler off until its thread calls libc, so the signal might no longer end the process.
void watchForTermination() {}

}  // namespace cusan

extern "C" [[noreturn]] void __interceptor__exit(int status);

/// Replaces ThreadSanitizer's weak definition, which is the function above.
extern "C" void _exit(int status) {
  cusan::abandonCall();
  __interceptor__exit(status);
}

// The driver leaves its threads running, and fibers count as threads that are worth a second's wait at exit.
#define CUSAN_TSAN_OPTIONS "report_thread_leaks=0 atexit_sleep_ms=0 allow_addr2line=1"

/// A node often has binutils but no LLVM, and Debian's ThreadSanitizer does not look for addr2line by itself.
extern "C" const char* __tsan_default_options() {
  if (cusan::isExecutable(CUSAN_LLVM_SYMBOLIZER)) {
    return CUSAN_TSAN_OPTIONS " external_symbolizer_path='" CUSAN_LLVM_SYMBOLIZER "'";
  }
  if (cusan::isExecutable("/usr/bin/addr2line"))
    return CUSAN_TSAN_OPTIONS " external_symbolizer_path=/usr/bin/addr2line";
  return CUSAN_TSAN_OPTIONS;
}

#define CUSAN_QUIET(library) "race:" library "\nmutex:" library "\ndeadlock:" library "\n"

/// The driver, and MPI with the libraries below it, synchronize their threads in ways that ThreadSanitizer cannot see.
/// So does OpenMP, whose barriers openmp.cpp makes visible.
extern "C" const char* __tsan_default_suppressions() {
  // clang-format off
  return CUSAN_QUIET("libcuda.so") CUSAN_QUIET("/libmpi.so") CUSAN_QUIET("/libmpich.so") CUSAN_QUIET("/libopen-pal.so")
      CUSAN_QUIET("/libopen-rte.so") CUSAN_QUIET("/libmca_common_") CUSAN_QUIET("/mca_*.so$") CUSAN_QUIET("/libpmix.so")
      CUSAN_QUIET("/libucs.so") CUSAN_QUIET("/libuct.so") CUSAN_QUIET("/libucp.so") CUSAN_QUIET("/libfabric.so")
      "called_from_lib:/libomp.so\ncalled_from_lib:/libarcher.so\n";
  // clang-format on
}

namespace __tsan {

/// Replaces a weak function that ThreadSanitizer calls last of all. True makes the exit status its `exitcode`, 66.
bool OnFinalize(bool printedItsOwn) {
  using namespace cusan;
  finishProcess();
  const uint64_t reports = valueOf(Counter::Reports);
  if (reports > 0 && !printedItsOwn) printError(Words() << "ThreadSanitizer: reported " << reports << " warnings\n");
  // Whoever reads the records knows of the reports, and needs the program's own status.
  return reports > 0 && !recordsWanted();
}

}  // namespace __tsan
