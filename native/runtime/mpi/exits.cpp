// Part of the runtime, not of the interceptor: what a program that uses MPI needs as it ends.
#include <dlfcn.h>

#include "runtime/common/process.h"
#include "runtime/report/counters.h"
#include "runtime/report/gaps.h"
#include "runtime/report/records.h"

namespace cusan::mpi {
namespace {

[[gnu::destructor]] void noteUnseenMpi() {
  if (!processStarted() || valueOf(Counter::MpiCalls) > 0) return;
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

}  // namespace
}  // namespace cusan::mpi
