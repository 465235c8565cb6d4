#include "runtime/probes/device.h"

#include <sys/mman.h>

#include <chrono>
#include <thread>

#include "runtime/device/layout.h"
#include "runtime/engine/call.h"
#include "runtime/probes/tilings.h"
#include "runtime/report/counters.h"
#include "runtime/report/records.h"

namespace cusan::probes {
namespace {

/// 2^18 cells for each of the two spaces: 16 MiB.
constexpr uint32_t kWatchBits = 18;
/// Of each kernel and shape, in `auto` mode.
constexpr uint32_t kExactLaunches = 4;
constexpr std::chrono::seconds kLongestWait{30};

struct Ending {
  decltype(device::State::tallies) tallies{};
  std::atomic<bool> done = false;
};

/// The driver has no wait with a time limit, and a program may leave a kernel running for ever. Null if it has.
std::shared_ptr<const Ending> waitFor(void* context, const device::State* state) {
  const auto ending = std::make_shared<Ending>();
  std::thread([context, state, ending] {
    const Call unseen(Call::Counted::No);
    if (callDriver("cuCtxSetCurrent", context) == 0 && callDriver("cuCtxSynchronize") == 0) {
      callDriver("cuMemcpyDtoH_v2", &ending->tallies, &state->tallies, sizeof(ending->tallies));
    }
    ending->done = true;
  }).detach();
  const auto deadline = std::chrono::steady_clock::now() + kLongestWait;
  while (!ending->done && std::chrono::steady_clock::now() < deadline)
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  return ending->done ? ending : nullptr;
}

}  // namespace

bool Device::succeeded(const char* name, Result result, std::string_view advice) {
  if (result == 0) return true;
  const char* meaning = "the driver lacks it";
  if (callDriver("cuGetErrorString", result, &meaning) != 0 && meaning == nullptr) meaning = "unknown error";
  reportFailure(Words() << "Kernels were not checked for races: " << name << " failed (" << meaning << ")." << advice);
  return false;
}

template <typename T>
bool Device::allocate(T*& memory, size_t bytes) {
  return succeeded("cuMemAlloc_v2", callDriver("cuMemAlloc_v2", &memory, bytes),
                   " Lower CUSAN_KERNELS_SHADOW_MIB, or leave more of the device free.") &&
         call("cuMemsetD8Async", memory, 0, bytes, stream_);
}

template <typename T>
bool Device::share(T*& onDevice, void* onHost) {
  constexpr unsigned kMapped = 2;
  return call("cuMemHostRegister_v2", onHost, sizeof(T), kMapped) &&
         call("cuMemHostGetDevicePointer_v2", &onDevice, onHost, 0);
}

Device::Device(void* context, uint64_t id, const Options& options) : context_(context), id_(id), options_(options) {
  shared_.exactLaunches = options.mode == Mode::Auto ? kExactLaunches : 0;
  shared_.mailboxSize = options.mostRecords;
  shared_.rateMask = options.rate - 1;
  shared_.delayNs = options.delayNs;
  shared_.seed = options.seed;
  const BesideCapture beside;
  ready_ = allocateAll();
}

bool Device::allocateShadow() {
  size_t bytes = size_t{options_.shadowMib} << 20;
  if (bytes == 0) {
    size_t free = 0;
    size_t total = 0;
    if (!call("cuMemGetInfo_v2", &free, &total)) return false;
    bytes = device::shadowBytesFor(total, free);
    writeSetting("kernelsShadowMib", Words() << (bytes >> 20));
  }
  void* memory = nullptr;
  if (!allocate(memory, bytes)) return false;
  device::layOut(shared_, memory, bytes);
  return true;
}

bool Device::allocateAll() {
  using namespace device;
  constexpr unsigned kNonBlocking = 1;
  void* mailbox = mmap(nullptr, sizeof(Mailbox), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mailbox_ = static_cast<Mailbox*>(mailbox);
  shared_.watches.bits = kWatchBits;
  return call("cuStreamCreate", &stream_, kNonBlocking) && share(shared_.mailbox, mailbox) &&
         share(shared_.tilings, viewOfTilings()) && allocate(shared_.state, sizeof(State)) &&
         allocate(shared_.watches.records, recordsOfWatches(kWatchBits) * sizeof(device::Record)) &&
         (!options_.hasShadow() || allocateShadow()) && call("cuStreamSynchronize", stream_);
}

device::Context Device::addModule(std::unique_ptr<Sites> sites) {
  device::Context context = shared_;
  context.module = static_cast<uint32_t>(modules_.size());
  modules_.push_back(std::move(sites));
  return context;
}

void Device::addKernel(void* driverModule, std::string_view mangledName, uint64_t key) {
  keys_[{driverModule, std::string(mangledName)}] = key;
}

uint64_t Device::keyOf(void* driverModule, const std::string& mangledName) const {
  const auto found = keys_.find({driverModule, mangledName});
  return found != keys_.end() ? found->second : 0;
}

bool Device::upload(void* to, const void* from, size_t bytes) {
  return call("cuMemcpyHtoDAsync_v2", to, from, bytes, stream_) && call("cuStreamSynchronize", stream_);
}

void Device::drain(Reporter& reporter) {
  if (modules_.empty()) return;
  for (; drained_ < options_.mostRecords; ++drained_) {
    device::Message& message = mailbox_->messages[drained_];
    if (std::atomic_ref(message.ready).load(std::memory_order_acquire) == 0) break;
    if (std::max(message.module, message.peerModule) >= modules_.size()) continue;
    reporter.add(message, *modules_[message.module], *modules_[message.peerModule]);
  }
  const uint32_t dropped = std::atomic_ref(mailbox_->dropped).load(std::memory_order_relaxed);
  if (dropped <= dropped_) return;
  count(Counter::DroppedKernelRecords, dropped - dropped_);
  if (dropped_ == 0)
    writeNote(Words() << "Kernels sent more than " << options_.mostRecords << " records; the rest were dropped.");
  dropped_ = dropped;
}

void Device::finish(Reporter& reporter, Coverage& coverage) {
  if (!ready_) return;
  const auto ending = waitFor(context_, shared_.state);
  drain(reporter);
  if (ending == nullptr) {
    reportFailure(Words() << "A kernel was still running " << kLongestWait.count() << " s after the program's end.");
  }
  if (ending == nullptr || std::exchange(counted_, true)) return;
  for (const device::Tally& tally : ending->tallies) {
    const size_t module = tally.key >> 32;
    if (tally.key == 0 || module >= modules_.size()) continue;
    if (const auto kernel = modules_[module]->find(static_cast<uint32_t>(tally.key))) coverage.add(*kernel, tally);
  }
}

}  // namespace cusan::probes
