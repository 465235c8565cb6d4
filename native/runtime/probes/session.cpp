#include "runtime/probes/session.h"

#include <pthread.h>

#include <cstdlib>
#include <list>
#include <tuple>
#include <utility>

#include "runtime/common/process.h"
#include "runtime/engine/call.h"
#include "runtime/kernels/formulas.h"
#include "runtime/probes/modules.h"
#include "runtime/probes/site_notes.h"
#include "runtime/probes/stack_room.h"
#include "runtime/report/records.h"

namespace cusan::probes {
namespace {

struct Session {
  Options options = Options::read();
  std::deque<Module> modules;
  std::list<Device> devices;
  /// How many of the modules each device has, by its id.
  std::map<uint64_t, size_t> loaded;
  /// Kept, since held-back reports point into their tables.
  std::list<Device> finished;
  Reporter reporter{!options.include.empty()};
  Coverage coverage;
  StackRoom stackRoom;
  /// Whether some module's probed code does.
  std::atomic<bool> makesCalls = false;
  std::atomic<bool> explainedMisfit = false;
  bool lackedStack = false;
};

/// Never freed: static destructors still call CUDA.
std::atomic<Session*> session;
SilentLock sessionLock;

/// In a forked child. If another thread held it, that thread has not come along.
void freeLock() {
  std::ignore = sessionLock.try_lock();
  sessionLock.unlock();
}

Session& startedSession() {
  const std::scoped_lock hold(sessionLock);
  if (session != nullptr) return *session;
  session = new Session;
  pthread_atfork(nullptr, nullptr, freeLock);
  return *session;
}

/// Null where there is nothing to do.
Session* activeSession() {
  Session* current = session.load(std::memory_order_relaxed);
  const bool hasWork = current != nullptr && (current->options.mode != Mode::Off || current->makesCalls);
  return hasWork && !inForkedChild() ? current : nullptr;
}

void finishAll() {
  Session* current = activeSession();
  if (current == nullptr) return;
  const Call unseen(Call::Counted::No);
  const std::scoped_lock hold(sessionLock);
  for (Device& device : current->devices) device.finish(current->reporter, current->coverage);
  current->reporter.finish();
  current->coverage.publish();
}

struct CurrentContext {
  void* handle = nullptr;
  /// Handles are used again after a reset, and ids are not.
  uint64_t id = 0;

  bool read() {
    return callDriver(CUSAN_DRIVER(cuCtxGetCurrent), &handle) == 0 && handle != nullptr &&
           callDriver(CUSAN_DRIVER(cuCtxGetId), handle, &id) == 0;
  }
};

constexpr std::string_view kNoContext =
    "Kernels were not checked for races: found no working device with a driver for CUDA 12 or later.";

Device& deviceOf(Session& current, const CurrentContext& context) {
  const auto known = std::ranges::find(current.devices, context.id, &Device::id);
  if (known != current.devices.end()) return *known;
  // Registered after cudart has started, so that it runs before cudart ends.
  std::atexit(finishAll);
  return current.devices.emplace_back(context.handle, context.id, current.options);
}

void prepare(Session& current) {
  CurrentContext context;
  bool hasContext = context.read();
  // Looking a kernel up makes cudart start a context, as the launch would.
  for (const Module& module : current.modules) {
    if (hasContext) break;
    if (module.hostStub != nullptr) module.functionOf(module.hostStub);
    hasContext = context.read();
  }
  const bool probesRun = current.options.mode != Mode::Off;
  if (!hasContext) {
    if (probesRun) reportFailure(kNoContext);
    return;
  }
  if (current.makesCalls && !current.lackedStack && !current.stackRoom.keep(context.id, probesRun)) {
    current.lackedStack = true;
    if (probesRun) reportFailure("Kernels were not checked for races: the device has no memory for a larger stack.");
  }
  if (!probesRun || current.lackedStack) return;
  Device& device = deviceOf(current, context);
  for (size_t& loaded = current.loaded[context.id]; device.ready() && loaded < current.modules.size(); ++loaded) {
    load(current.modules[loaded], device, current.options);
  }
}

}  // namespace

const Options& sessionOptions() { return (session != nullptr ? *session : startedSession()).options; }

bool checksExactly() {
  const Session* current = activeSession();
  return current != nullptr && current->options.hasShadow();
}

bool withDevice(const std::function<void(Device&)>& use) {
  Session* current = sessionOptions().mode != Mode::Off ? activeSession() : nullptr;
  if (current == nullptr) return false;
  const std::scoped_lock hold(sessionLock);
  CurrentContext context;
  if (!context.read()) {
    reportFailure(kNoContext);
    return false;
  }
  Device& device = deviceOf(*current, context);
  if (device.ready()) use(device);
  return device.ready();
}

void leaveContext() {
  Session* current = activeSession();
  if (current == nullptr) return;
  const Call unseen(Call::Counted::No);
  const std::scoped_lock hold(sessionLock);
  CurrentContext context;
  if (!context.read()) return;
  const auto device = std::ranges::find(current->devices, context.id, &Device::id);
  if (device == current->devices.end()) return;
  device->finish(current->reporter, current->coverage);
  current->finished.splice(current->finished.end(), current->devices, device);
}

void launchDidNotFit() {
  Session* current = activeSession();
  if (current == nullptr || current->modules.empty() || current->explainedMisfit.exchange(true)) return;
  writeNote(
      "A launch did not fit the device. A kernel built with --cusan-kernels takes up to 64 registers a thread, "
      "or more where the build raises --maxrregcount. Size a cooperative launch with "
      "cudaOccupancyMaxActiveBlocksPerMultiprocessor, or give the kernel __launch_bounds__.");
}

void addModule(const void* module, const void* registration, FunctionOf functionOf) {
  std::vector<std::string> notes = readSiteNotes(fatBinaryOf(registration));
  if (notes.empty()) return;
  Session& current = startedSession();
  const std::scoped_lock hold(sessionLock);
  if (std::ranges::any_of(notes, SiteNotes::makesCalls)) current.makesCalls = true;
  current.modules.push_back({module, functionOf, nullptr, std::move(notes)});
}

void addKernel(const void* module, const void* hostStub) {
  Session* current = activeSession();
  if (current == nullptr) return;
  const std::scoped_lock hold(sessionLock);
  if (!current->modules.empty() && current->modules.back().handle == module)
    current->modules.back().hostStub = hostStub;
}

void removeModule(const void* module) {
  Session* current = activeSession();
  if (current == nullptr) return;
  const std::scoped_lock hold(sessionLock);
  for (Module& known : current->modules) {
    if (known.handle == module) known.hostStub = nullptr;
  }
}

void beforeCall(const char* name) {
  Session* current = activeSession();
  if (current == nullptr) return;
  const std::string_view call = name;
  if (call == "cudaDeviceReset") return leaveContext();
  if (call.find("Launch") == std::string_view::npos) return;
  const Call unseen(Call::Counted::No);
  const std::scoped_lock hold(sessionLock);
  prepare(*current);
}

void afterCall() {
  Session* current = activeSession();
  if (current == nullptr) return;
  // Whoever has the lock drains when it is done.
  const std::unique_lock hold(sessionLock, std::try_to_lock);
  if (!hold) return;
  for (Device& device : current->devices) device.drain(current->reporter);
}

}  // namespace cusan::probes
