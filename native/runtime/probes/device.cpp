#include "runtime/probes/device.h"

#include <sys/mman.h>

#include <bit>
#include <chrono>
#include <memory>
#include <thread>

#include "runtime/engine/call.h"
#include "runtime/report/counters.h"
#include "runtime/report/records.h"

namespace cusan::probes {
namespace {

/// 2^18 cells for each of the two spaces: 16 MiB.
constexpr uint32_t kWatchBits = 18;
constexpr std::chrono::seconds kLongestWait{30};

/// The driver has no wait with a time limit, and a program may leave a kernel running for ever.
bool waitFor(void* context) {
  const auto done = std::make_shared<std::atomic<bool>>(false);
  std::thread([context, done] {
    const Call unseen(Call::Counted::No);
    if (callDriver("cuCtxSetCurrent", context) == 0) callDriver("cuCtxSynchronize");
    *done = true;
  }).detach();
  const auto deadline = std::chrono::steady_clock::now() + kLongestWait;
  while (!*done && std::chrono::steady_clock::now() < deadline)
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  return *done;
}

struct Variable {
  void* address = nullptr;
  size_t size = 0;
};

/// One of the variables that go with a note. It has no address if the device's code lacks it.
Variable findVariable(void* driverModule, std::string_view prefix, std::string_view note) {
  Variable found;
  const std::string name = std::string(prefix).append(SiteTable::suffixOf(note));
  const Result result = callDriver("cuModuleGetGlobal_v2", &found.address, &found.size, driverModule, name.c_str());
  return result == 0 ? found : Variable{};
}

}  // namespace

void reportFailure(std::string_view why) {
  count(Counter::KernelCheckFailures);
  writeNote(why);
}

template <typename... Arguments>
bool Device::call(const char* name, Arguments... arguments) {
  const Result result = callDriver(name, arguments...);
  if (result == 0) return true;
  constexpr Result kOutOfMemory = 2;
  const char* meaning = "the driver lacks it";
  if (callDriver("cuGetErrorString", result, &meaning) != 0 && meaning == nullptr) meaning = "unknown error";
  const bool isShadow = result == kOutOfMemory && options_.mode == Mode::Exact;
  reportFailure(Words() << "Kernels were not checked for races: " << name << " failed (" << meaning << ")."
                        << (isShadow ? " Lower CUSAN_KERNELS_SHADOW_MIB." : ""));
  return false;
}

template <typename T>
bool Device::allocate(T*& memory, size_t bytes) {
  return call("cuMemAlloc_v2", &memory, bytes) && call("cuMemsetD8Async", memory, 0, bytes, stream_);
}

Device::Device(void* context, uint64_t id, const Options& options) : context_(context), id_(id), options_(options) {
  shared_.mailboxSize = options.mostRecords;
  shared_.rateMask = options.rate - 1;
  shared_.delayNs = options.delayNs;
  shared_.seed = options.seed;
  const BesideCapture beside;
  ready_ = allocateAll();
}

bool Device::allocateAll() {
  using namespace device;
  constexpr unsigned kNonBlocking = 1;
  constexpr unsigned kMapped = 2;
  void* mailbox = mmap(nullptr, sizeof(Mailbox), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mailbox_ = static_cast<Mailbox*>(mailbox);
  const size_t shadowBytes = size_t{options_.shadowMib} << 20;
  shared_.watches.bits = kWatchBits;
  shared_.shadow.bits = std::countr_zero(shadowBytes / (recordsIn(0, kShadowPerCell) * sizeof(device::Record)));
  return call("cuStreamCreate", &stream_, kNonBlocking) &&
         call("cuMemHostRegister_v2", mailbox, sizeof(Mailbox), kMapped) &&
         call("cuMemHostGetDevicePointer_v2", &shared_.mailbox, mailbox, 0) && allocate(shared_.state, sizeof(State)) &&
         allocate(shared_.watches.records, recordsIn(kWatchBits, kWatchesPerCell) * sizeof(device::Record)) &&
         (shadowBytes == 0 || allocate(shared_.shadow.records, shadowBytes));
}

void Device::load(const std::deque<Module>& modules) {
  while (ready_ && loaded_.size() < modules.size()) {
    const BesideCapture beside;
    shared_.module = static_cast<uint32_t>(loaded_.size());
    load(modules[shared_.module], loaded_.emplace_back());
  }
}

void Device::load(const Module& module, LoadedModule& loaded) {
  void* function = module.hostStub != nullptr ? module.functionOf(module.hostStub) : nullptr;
  void* driverModule = nullptr;
  if (function == nullptr || !call("cuFuncGetModule", &driverModule, function)) return;
  shared_.offers = nullptr;
  for (const std::string& note : module.notes) chainOffers(driverModule, note);
  for (const std::string& note : module.notes) loadTable(driverModule, note, loaded);
  if (loaded.siteCount() == 0)
    reportFailure("Some kernels were not checked for races: their probes' variables are missing.");
}

void Device::chainOffers(void* driverModule, std::string_view note) {
  const Variable table = findVariable(driverModule, device::kOffersPrefix, note);
  if (table.address == nullptr) return;
  auto* first = static_cast<device::Offer*>(table.address);
  const device::Offer last{nullptr, shared_.offers};
  const size_t count = table.size / sizeof(last);
  if (call("cuMemcpyHtoDAsync_v2", first + count - 1, &last, sizeof(last), stream_) &&
      call("cuStreamSynchronize", stream_)) {
    shared_.offers = first;
  }
}

void Device::loadTable(void* driverModule, std::string_view note, LoadedModule& loaded) {
  void* context = findVariable(driverModule, device::kContextPrefix, note).address;
  void* enabled = findVariable(driverModule, device::kEnabledPrefix, note).address;
  // The note is that of another architecture.
  if (context == nullptr || enabled == nullptr) return;
  shared_.siteBase = loaded.siteCount();
  std::vector<uint8_t> checks;
  const SiteTable& table = loaded.add(note);
  for (const Site& site : table.sites()) {
    if (site.kernel.empty()) continue;
    checks.push_back(options_.checks(site.kernel) ? 1 : 0);
    if (checks.back() == 0 || (site.marks & device::kNoRoom) == 0) continue;
    reportFailure("Kernel " + site.kernel +
                  " was not checked for races: it may wait for other blocks, and its __launch_bounds__ leave no "
                  "registers for probes. Build it without -fgpu-rdc, or name it in CUSAN_KERNELS_EXCLUDE.");
  }
  if (loaded.siteCount() >= 1U << device::kSiteBits) {
    return reportFailure(
        "Some kernels were not checked for races: their module has over 262,143 places that access memory.");
  }
  ready_ = call("cuMemcpyHtoDAsync_v2", context, &shared_, sizeof(shared_), stream_) &&
           call("cuMemcpyHtoDAsync_v2", enabled, checks.data(), checks.size(), stream_) &&
           call("cuStreamSynchronize", stream_);
}

void Device::drain(Reporter& reporter) {
  if (loaded_.empty()) return;
  for (; drained_ < options_.mostRecords; ++drained_) {
    device::Message& message = mailbox_->messages[drained_];
    if (std::atomic_ref(message.ready).load(std::memory_order_acquire) == 0) break;
    if (message.module < loaded_.size()) reporter.add(message, loaded_[message.module]);
  }
  const uint32_t dropped = std::atomic_ref(mailbox_->dropped).load(std::memory_order_relaxed);
  if (dropped <= dropped_) return;
  count(Counter::DroppedKernelRecords, dropped - dropped_);
  if (dropped_ == 0)
    writeNote(Words() << "Kernels sent more than " << options_.mostRecords << " records; the rest were dropped.");
  dropped_ = dropped;
}

void Device::finish(Reporter& reporter) {
  if (ready_ && !waitFor(context_)) {
    reportFailure(Words() << "A kernel was still running " << kLongestWait.count() << " s after the program's end.");
  }
  drain(reporter);
}

}  // namespace cusan::probes
