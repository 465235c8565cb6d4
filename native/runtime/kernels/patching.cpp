#include "runtime/kernels/patching.h"

#include <dlfcn.h>

#include <chrono>
#include <cstdlib>

#include "runtime/common/driver.h"
#include "runtime/kernels/codes.h"
#include "runtime/report/gaps.h"
#include "runtime/report/records.h"

#define CUSAN_QUOTE(name) #name
#define CUSAN_NAME_OF(name) CUSAN_QUOTE(name)

namespace cusan {
namespace {

constexpr Result kNotReady = 600;

void sawLaunch() {
  if (Call::inProgress()) return;
  writeGap(Gap::UncheckedWork, "A kernel was launched past CuSan's hooks, so its place in the order is unknown.");
}

void admitPatchedGraph() {
  writeGap(Gap::UncheckedWork,
           "The device was busy for too long to take CuSan's patches out, so a graph may have failed.");
}

/// An event after the work of each stream that has some left.
std::vector<void*> markBusyStreams(Detector& detector) {
  constexpr unsigned kNoTiming = 2;
  std::vector<void*> events;
  for (const auto& [stream, lane] : detector.streams().busy()) {
    // Asking would spoil the capture.
    const bool captured =
        stream == StreamHandle::Legacy ? detector.graphs().capturingAny() : detector.graphs().capturing(lane);
    if (captured || callDriver(CUSAN_DRIVER(cuStreamQuery), stream) != kNotReady) continue;
    void* event = nullptr;
    if (callDriver(CUSAN_DRIVER(cuEventCreate), &event, kNoTiming) != 0) continue;
    callDriver(CUSAN_DRIVER(cuEventRecord), event, stream);
    events.push_back(event);
  }
  return events;
}

}  // namespace

Patching& Patching::instance() {
  static auto* patching = new Patching;
  return *patching;
}

void Patching::start() {
  if (started_.test_and_set()) return;
  const char* path = std::getenv("CUSAN_OBSERVER");
  if (path != nullptr && *path != '\0') {
    void* library = dlopen(path, RTLD_NOW);
    void* entry = library != nullptr ? realDlsym(library, CUSAN_NAME_OF(CUSAN_OBSERVER_ENTRY)) : nullptr;
    auto* found = entry != nullptr ? reinterpret_cast<observer::Observer* (*)()>(entry)() : nullptr;
    const char* failure = found != nullptr ? found->start({findDriverFunction, sawLaunch}) : dlerror();
    if (failure != nullptr) whyNot_ = failure;
    if (failure == nullptr) observer_ = found;
  }
  writeSetting("launches", observer_ != nullptr ? "observed" : "formulas");
}

bool Patching::drains(Call& call) {
  using Clock = std::chrono::steady_clock;
  constexpr std::chrono::seconds kLongestWait{10};
  const BesideCapture beside;
  const std::vector<void*> events = markBusyStreams(call.detector());
  call.unlock();
  const auto deadline = Clock::now() + (stuck_ ? std::chrono::seconds() : kLongestWait);
  stuck_ = false;
  for (void* event : events) {
    while (!stuck_ && callDriver(CUSAN_DRIVER(cuEventQuery), event) == kNotReady) {
      stuck_ = Clock::now() > deadline;
      sched_yield();
    }
    callDriver(CUSAN_DRIVER(cuEventDestroy_v2), event);
  }
  return !stuck_;
}

const char* Patching::need(Call& call, void* module) {
  constexpr uint64_t kSoon = 64;
  constexpr uint64_t kMostPatience = 7;
  if (module == nullptr) return "its module was not found";
  History& history = modules_[module];
  history.spared = 0;
  if (observer_->isPatched(module)) return nullptr;
  if (!drains(call)) return "the device was busy for too long to patch it";
  const bool tooEarly = history.unpatched != 0 && now_ - history.unpatched < kSoon;
  history.patience = tooEarly ? std::min((2 * history.patience) + 1, kMostPatience) : history.patience / 2;
  const char* failure = observer_->patch(module);
  if (failure != nullptr && refusal_.empty()) refusal_ = failure;
  hasPatched_ = hasPatched_ || failure == nullptr;
  return failure;
}

void Patching::finish() const {
  if (hasPatched_ || refusal_.empty() || Codes::instance().anyFormulas()) return;
  writeGap(Gap::UnseenKernels, Words() << "No kernel was checked: " << refusal_ << ".");
}

void Patching::spare(Call& call, void* module) {
  if (!observer_->isPatched(module)) return;
  History& history = modules_[module];
  if (++history.spared <= history.patience || !drains(call)) return;
  observer_->unpatch(module);
  history.unpatched = now_;
}

void Patching::takeOut(Call& call, void* module) {
  if (!observer_->isPatched(module)) return;
  drains(call) ? observer_->unpatch(module) : admitPatchedGraph();
}

void Patching::takeAllOut(Call& call) {
  if (!observer_->patchedAny()) return;
  drains(call) ? observer_->unpatchAll() : admitPatchedGraph();
}

}  // namespace cusan
