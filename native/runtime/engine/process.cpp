#include "runtime/common/process.h"

#include <dlfcn.h>
#include <pthread.h>

#include "runtime/common/driver.h"
#include "runtime/common/options.h"
#include "runtime/engine/call.h"
#include "runtime/kernels/patching.h"
#include "runtime/probes/session.h"
#include "runtime/report/counters.h"
#include "runtime/report/gaps.h"
#include "runtime/report/records.h"

namespace cusan {
namespace {

enum class Stage : uint8_t { Before, Starting, Started, Finished };

std::atomic<Stage> stage;
/// A child that is forked once CUDA has started has its parent's detector, whose work is not its own.
std::atomic<bool> forked;
std::atomic<bool> calledCuda;
std::atomic<bool> hasDriver;

bool inThisModule(const void* address) {
  Dl_info theirs{};
  Dl_info ours{};
  return dladdr(address, &theirs) != 0 && dladdr(&stage, &ours) != 0 && theirs.dli_fbase == ours.dli_fbase;
}

/// A child that is forked earlier starts CUDA by itself, and is checked like any process.
void enterChild() {
  if (hasDriver || Call::anyHoldsDetector()) forked = true;
  calledCuda = false;
}

void settle() {
  if (forked) return;
  // As by a signal's handler. That call may hold the detector.
  if (Call::inProgress()) {
    return writeGap(Gap::UncheckedWork, "The process ended inside a call to CUDA or MPI, before CuSan had finished.");
  }
  Call(Call::Counted::No).detector().judge().finish();
  Patching::instance().finish();
  if (calledCuda && !hasDriver) {
    writeGap(Gap::NoGpu, "CUDA found no driver that it can use, so the program's work did not run and is unchecked.");
  }
}

}  // namespace

bool active() {
  // Every release's runtime defines this, and an executable's comes first.
  static std::atomic<int> known = -1;
  if (known < 0) {
    const void* first = realDlsym(RTLD_DEFAULT, "__cusan_counter");
    known = first == nullptr || inThisModule(first) ? 1 : 0;
  }
  return known == 1;
}

void startProcess() {
  if (processStarted()) return;
  Stage expected = Stage::Before;
  if (!stage.compare_exchange_strong(expected, Stage::Starting)) {
    while (stage == Stage::Starting) sched_yield();
    return;
  }
  pthread_atfork(nullptr, nullptr, enterChild);
  const bool mirror = options().mirror;
  startRecords();
  if (mirror) writeSetting("CUSAN_MIRROR", "1");
  writeSetting("host", Watcher::instance().name());
  stage = Stage::Started;
  watchForTermination();
}

bool processStarted() { return stage.load(std::memory_order_acquire) >= Stage::Started; }

bool inForkedChild() { return forked.load(std::memory_order_relaxed); }

void finishProcess() {
  Stage expected = Stage::Started;
  if (!stage.compare_exchange_strong(expected, Stage::Finished)) return;
  settle();
  if (options().printCounters) printCounters();
  endRecords(false);
}

void driverWorks() { hasDriver = true; }

}  // namespace cusan

/// The pass calls this before each of the program's calls to CUDA.
extern "C" void __cusan_before_call(const char* name) {
  cusan::calledCuda.store(true, std::memory_order_relaxed);
  cusan::probes::beforeCall(name);
}

/// For MPI's interceptor: whether it should describe the call that the thread is making.
extern "C" bool __cusan_join_2() {
  if (!cusan::active() || cusan::Call::inProgress()) return false;
  cusan::startProcess();
  return true;
}
