#include "runtime/probes/session.h"

#include <unistd.h>

#include <cstdlib>
#include <list>
#include <utility>

#include "runtime/engine/call.h"
#include "runtime/kernels/formulas.h"
#include "runtime/probes/device.h"
#include "runtime/probes/stack_room.h"
#include "runtime/report/records.h"

namespace cusan::probes {
namespace {

struct Session {
  Options options = Options::read();
  pid_t process = getpid();
  std::deque<Module> modules;
  std::list<Device> devices;
  /// Kept, since held-back reports point into their tables.
  std::list<Device> finished;
  Reporter reporter;
  StackRoom stackRoom;
  /// Whether some module's probed code does.
  std::atomic<bool> makesCalls = false;
  std::atomic<bool> explainedMisfit = false;
  bool lackedStack = false;
  bool lackedContext = false;
};

/// Never freed: static destructors still call CUDA.
std::atomic<Session*> session;
SilentLock sessionLock;

/// Null where there is nothing to do, as in a forked child, which cannot use its parent's contexts.
Session* activeSession() {
  Session* current = session.load(std::memory_order_relaxed);
  const bool hasWork = current != nullptr && (current->options.mode != Mode::Off || current->makesCalls);
  return hasWork && current->process == getpid() ? current : nullptr;
}

void finishAll() {
  Session* current = activeSession();
  if (current == nullptr) return;
  const Call unseen(Call::Counted::No);
  const std::scoped_lock hold(sessionLock);
  for (Device& device : current->devices) device.finish(current->reporter);
  current->reporter.finish();
}

struct CurrentContext {
  void* handle = nullptr;
  /// Handles are used again after a reset, and ids are not.
  uint64_t id = 0;

  bool read() { return callDriver("cuCtxGetCurrent", &handle) == 0 && callDriver("cuCtxGetId", handle, &id) == 0; }
};

void prepare(Session& current) {
  CurrentContext context;
  // Looking a kernel up makes cudart start a context, as the launch would.
  for (const Module& module : current.modules) {
    if (context.read() && context.handle != nullptr) break;
    if (module.hostStub != nullptr) module.functionOf(module.hostStub);
  }
  const bool probesRun = current.options.mode != Mode::Off;
  if (!context.read()) {
    if (probesRun && !std::exchange(current.lackedContext, true)) {
      reportFailure("Kernels were not checked for races: found no working device with a driver for CUDA 12 or later.");
    }
    return;
  }
  if (current.makesCalls && !current.lackedStack && !current.stackRoom.keep(context.id, probesRun)) {
    current.lackedStack = true;
    if (probesRun) reportFailure("Kernels were not checked for races: the device has no memory for a larger stack.");
  }
  if (!probesRun || current.lackedStack) return;
  auto device = std::ranges::find(current.devices, context.id, &Device::id);
  if (device == current.devices.end()) {
    device = current.devices.emplace(device, context.handle, context.id, current.options);
    // Registered after cudart has started, so that it runs before cudart ends.
    std::atexit(finishAll);
  }
  device->load(current.modules);
}

void leaveContext(Session& current) {
  CurrentContext context;
  if (!context.read()) return;
  const auto device = std::ranges::find(current.devices, context.id, &Device::id);
  if (device == current.devices.end()) return;
  device->finish(current.reporter);
  current.finished.splice(current.finished.end(), current.devices, device);
}

}  // namespace

void launchDidNotFit() {
  Session* current = activeSession();
  if (current == nullptr || current->explainedMisfit.exchange(true)) return;
  writeNote(
      "A launch did not fit the device. A kernel built with --cusan-kernels takes up to 64 registers a thread, "
      "or more where the build raises --maxrregcount. Size a cooperative launch with "
      "cudaOccupancyMaxActiveBlocksPerMultiprocessor, or give the kernel __launch_bounds__.");
}

void addModule(const void* module, const void* registration, FunctionOf functionOf) {
  if (!findNotes(fatBinaryOf(registration), device::kOlderSitesTopic).empty()) {
    reportFailure("Some kernels were not checked for races: an earlier CuSan compiled them. Rebuild them.");
  }
  std::vector<std::string> notes;
  for (const std::string_view note : findNotes(fatBinaryOf(registration), device::kSitesTopic)) {
    // Architectures often have the same sites.
    if (std::ranges::find(notes, note) == notes.end()) notes.emplace_back(note);
  }
  if (notes.empty()) return;
  const std::scoped_lock hold(sessionLock);
  if (session == nullptr) session = new Session;
  if (std::ranges::any_of(notes, SiteTable::makesCalls)) session.load()->makesCalls = true;
  session.load()->modules.push_back({module, functionOf, nullptr, std::move(notes)});
}

void addKernel(const void* module, const void* hostStub) {
  Session* current = activeSession();
  if (current == nullptr) return;
  const std::scoped_lock hold(sessionLock);
  if (current->modules.back().handle == module) current->modules.back().hostStub = hostStub;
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
  const bool launching = call.find("Launch") != std::string_view::npos;
  if (!launching && call != "cudaDeviceReset") return;
  const Call unseen(Call::Counted::No);
  const std::scoped_lock hold(sessionLock);
  launching ? prepare(*current) : leaveContext(*current);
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
