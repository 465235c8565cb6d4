// Libraries such as cuBLAS carry a CUDA runtime of their own, which no link of ours can wrap. But every runtime gets
// the driver's functions from dlsym and cuGetProcAddress. Answering those shows the synchronization that happens
// inside libraries, which would otherwise cause false alarms.
#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <mutex>
#include <string_view>
#include <utility>

#include "runtime/engine/call.h"
#include "runtime/report/counters.h"
#include "runtime/host/tsan/bypass.h"

namespace cusan {
namespace {

/// Every hooked function takes integers and pointers only, cuLaunchKernel the most with 11. So one signature
/// forwards them all, in all their versions: a callee ignores the words that it does not take.
using Word = uintptr_t;
using DriverFunction = int (*)(Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word);

struct Arguments {
  std::array<Word, 11> words;
  bool perThreadDefault;

  template <typename T = void>
  [[nodiscard]] T* pointer(size_t index) const {
    return reinterpret_cast<T*>(words[index]);
  }
  [[nodiscard]] StreamHandle stream(size_t index) const { return streamHandle(words[index], perThreadDefault); }
  [[nodiscard]] External external(size_t index) const { return (words[index] & 1) != 0 ? External::Yes : External::No; }
};

using Effect = void (*)(Detector&, const Arguments&);

void waitForAll(Detector& detector, const Arguments&) { detector.hostWaitsForDevice(std::nullopt); }
void waitForStream(Detector& detector, const Arguments& call) { detector.hostWaitsForStream(call.stream(0)); }
void waitForEvent(Detector& detector, const Arguments& call) { detector.hostWaitsForEvent(call.pointer(0)); }
void recordEvent(Detector& detector, const Arguments& call) { detector.recordEvent(call.pointer(0), call.stream(1)); }
void recordEventWithFlags(Detector& detector, const Arguments& call) {
  detector.recordEvent(call.pointer(0), call.stream(1), call.external(2));
}

/// Its accesses are unknown, but a later wait for its stream also waits for what it waits for.
void launch(Detector& detector, StreamHandle stream) {
  count(Counter::UncheckedLaunches);
  detector.enqueueUnchecked(stream);
}

void launchPlain(Detector& detector, const Arguments& call) { launch(detector, call.stream(8)); }

void launchConfigured(Detector& detector, const Arguments& call) {
  // How CUlaunchConfig begins.
  struct Configuration {
    std::array<unsigned, 7> shapeAndSharedBytes;
    Word stream;
  };
  launch(detector, streamHandle(call.pointer<Configuration>(0)->stream, call.perThreadDefault));
}

void streamWaits(Detector& detector, const Arguments& call) {
  detector.streamWaitsForEvent(call.stream(0), call.pointer(1), call.external(2));
}

Lane laneOf(Detector& detector, const Arguments& call) { return detector.streams().find(call.stream(0)).lane; }

void beginCapture(Detector& detector, const Arguments& call) { detector.graphs().beginCapture(laneOf(detector, call)); }

/// The calls that will instantiate the graph are not seen, so it is not kept.
void endCapture(Detector& detector, const Arguments& call) {
  detector.graphs().endCapture(laneOf(detector, call), nullptr);
}

void changeCapture(Detector& detector, const Arguments& call) {
  detector.graphs().distrustCapture(laneOf(detector, call));
}

/// Work of any other kind, whose stream is the argument at `Index`.
template <size_t Index>
void enqueue(Detector& detector, const Arguments& call) {
  detector.enqueueUnchecked(call.stream(Index));
}

void createStream(Detector& detector, const Arguments& call) {
  const bool nonBlocking = (call.words[1] & 1) != 0;
  detector.streams().create(*call.pointer<StreamHandle>(0), nonBlocking ? LaneKind::NonBlocking : LaneKind::Blocking);
}

void blockingCopy(Detector& detector, const Arguments& call) {
  const StreamHandle stream = streamHandle(0, call.perThreadDefault);
  detector.enqueueUnchecked(stream);
  detector.hostWaitsForStream(stream);
}

/// A copy into memory that is not known to be page-locked may have finished when it returns.
void asyncCopy(Detector& detector, const Arguments& call) {
  detector.enqueueUnchecked(call.stream(3));
  if (detector.graphs().capturing(detector.streams().find(call.stream(3)).lane)) return;
  if (!detector.allocations().find(call.words[0])) detector.hostWaitsForStream(call.stream(3));
}

void release(Detector& detector, const Arguments& call) {
  waitForAll(detector, call);
  detector.release(call.pointer(0));
}

struct Rule {
  std::string_view name;
  /// What a successful call means. Null for cuGetProcAddress itself.
  Effect effect;
};

constexpr auto kRules = std::to_array<Rule>({
    {"cuGetProcAddress", nullptr},
    {"cuCtxSynchronize", waitForAll},
    {"cuStreamSynchronize", waitForStream},
    {"cuStreamQuery", waitForStream},
    {"cuEventSynchronize", waitForEvent},
    {"cuEventQuery", waitForEvent},
    {"cuEventRecord", recordEvent},
    {"cuEventRecordWithFlags", recordEventWithFlags},
    {"cuStreamWaitEvent", streamWaits},
    {"cuStreamCreate", createStream},
    {"cuStreamCreateWithPriority", createStream},
    {"cuStreamDestroy", [](Detector& detector, const Arguments& call) { detector.streams().destroy(call.stream(0)); }},
    {"cuMemcpy", blockingCopy},
    {"cuMemcpyDtoH", blockingCopy},
    {"cuMemcpyHtoD", blockingCopy},
    {"cuMemcpy2D", blockingCopy},
    {"cuMemcpy2DUnaligned", blockingCopy},
    {"cuMemcpy3D", blockingCopy},
    {"cuMemcpyAsync", asyncCopy},
    {"cuMemcpyDtoHAsync", asyncCopy},
    {"cuMemFree", release},
    {"cuMemFreeHost", release},
    {"cuLaunchKernel", launchPlain},
    {"cuLaunchKernelEx", launchConfigured},
    {"cuLaunchCooperativeKernel", launchPlain},
    {"cuMemcpyHtoDAsync", enqueue<3>},
    {"cuMemcpyDtoDAsync", enqueue<3>},
    {"cuMemsetD8Async", enqueue<3>},
    {"cuMemsetD32Async", enqueue<3>},
    {"cuGraphLaunch", [](Detector& detector, const Arguments& call) { launch(detector, call.stream(1)); }},
    {"cuStreamBeginCapture", beginCapture},
    {"cuStreamBeginCaptureToGraph", beginCapture},
    {"cuStreamEndCapture", endCapture},
    {"cuStreamUpdateCaptureDependencies", changeCapture},
});

struct Hook {
  void* real;
  Effect effect;
  bool perThreadDefault;
};

/// Each rule has a few versions, each for both kinds of default stream.
constexpr size_t kHookCount = kRules.size() * 6;
std::array<Hook, kHookCount> hooks;
SilentLock hooksLock;

void* hookFor(std::string_view symbol, void* real, bool perThreadDefault);

void afterCall(const Hook& hook, const Arguments& arguments) {
  if (hook.effect == nullptr) {
    constexpr Word kPerThreadDefaultStream = 2;
    void*& function = *arguments.pointer<void*>(1);
    function = hookFor(arguments.pointer<const char>(0), function, (arguments.words[3] & kPerThreadDefaultStream) != 0);
  } else if (!Call::inProgress()) {
    count(Counter::DriverCalls);
    hook.effect(Call(Call::Counted::No).detector(), arguments);
  }
}

template <size_t Index, typename... Words>
int forward(Words... words) {
  const Hook& hook = hooks[Index];
  const int result = reinterpret_cast<DriverFunction>(hook.real)(words...);
  if (result == 0) afterCall(hook, {{words...}, hook.perThreadDefault});
  return result;
}

constexpr auto kForwarders = []<size_t... Index>(std::index_sequence<Index...>) {
  return std::array{static_cast<DriverFunction>(forward<Index>)...};
}(std::make_index_sequence<kHookCount>());

/// `symbol` may have suffixes, as in cuMemcpyDtoH_v2_ptds.
void* hookFor(std::string_view symbol, void* real, bool perThreadDefault) {
  const auto* rule = std::ranges::find(kRules, symbol.substr(0, symbol.find('_')), &Rule::name);
  if (real == nullptr || rule == kRules.end()) return real;
  const std::scoped_lock hold(hooksLock);
  auto* hook = std::ranges::find_if(hooks, [&](const Hook& it) { return it.real == real || it.real == nullptr; });
  if (hook == hooks.end()) return real;
  if (hook->real == nullptr) *hook = {real, rule->effect, perThreadDefault};
  return reinterpret_cast<void*>(kForwarders[static_cast<size_t>(hook - hooks.begin())]);
}

using Dlsym = void* (*)(void*, const char*) noexcept;

/// First called while ThreadSanitizer starts, when it may use no function that ThreadSanitizer intercepts.
Dlsym realDlsym() {
  static std::atomic<void*> real;
  for (const char* version : {"GLIBC_2.34", "GLIBC_2.2.5", "GLIBC_2.17"}) {
    if (real == nullptr) real = dlvsym(RTLD_NEXT, "dlsym", version);
  }
  return reinterpret_cast<Dlsym>(real.load());
}

}  // namespace
}  // namespace cusan

extern "C" void* dlsym(void* library, const char* name) noexcept {
  const cusan::Dlsym real = cusan::realDlsym();
  if (library != RTLD_NEXT && library != RTLD_DEFAULT && name[0] == 'c' && name[1] == 'u') {
    const std::string_view symbol = name;
    // Each runtime asks for this first, once it has loaded the driver.
    if (symbol.starts_with("cuGetProcAddress")) cusan::bypassInterceptorsInCuda();
    return cusan::hookFor(symbol, real(library, name), symbol.ends_with("_ptsz") || symbol.ends_with("_ptds"));
  }
  // What RTLD_NEXT and RTLD_DEFAULT find depends on the return address, which must stay the caller's.
  [[clang::musttail]] return real(library, name);
}
