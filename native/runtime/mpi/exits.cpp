// Part of the runtime, not of the interceptor: what a program that uses MPI needs as it ends.
#include <dlfcn.h>

#include "runtime/engine/call.h"
#include "runtime/report/counters.h"
#include "runtime/report/gaps.h"
#include "runtime/report/records.h"
#include "runtime/host/tsan/interface.h"

namespace cusan::mpi {
namespace {

[[gnu::destructor]] void noteUnseenMpi() {
  if (valueOf(Counter::MpiCalls) > 0) return;
  auto* initialized = reinterpret_cast<int (*)(int*)>(dlsym(RTLD_DEFAULT, "PMPI_Initialized"));
  int used = 0;
  if (initialized != nullptr) initialized(&used);
  if (used == 0) return;
  // With no interceptor, the two are one function. With one, the program may just have moved no data.
  if (dlsym(RTLD_DEFAULT, "MPI_Send") != dlsym(RTLD_DEFAULT, "PMPI_Send")) {
    writeNote("No call to MPI was seen: the program moved no data, or called MPI past CuSan's interceptor.");
    return;
  }
  writeGap(
      Gap::UnseenMpi,
      "MPI's calls were not checked. Link with cusan-mpicc or cusan-mpic++, or preload libCusanMPIInterceptor.so.");
}

/// MPI answers an error by ending the process from within the call. ThreadSanitizer would take the accesses that are
/// still being ignored for a fault of its own, and replace MPI's exit status.
[[gnu::destructor]] void abandonCall() {
  if (Call::inProgress()) watchAccesses();
}

}  // namespace
}  // namespace cusan::mpi

extern "C" [[noreturn]] void __interceptor__exit(int status);

/// Replaces ThreadSanitizer's weak definition, which is the function above.
extern "C" void _exit(int status) {
  cusan::mpi::abandonCall();
  __interceptor__exit(status);
}
