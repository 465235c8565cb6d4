// PyTorch carves tensors from large allocations. Its allocator tells its profiler of each, by a call from one of its
// libraries to another, which a preloaded library can take first.
#include <dlfcn.h>

#include "runtime/common/driver.h"
#include "runtime/common/process.h"
#include "runtime/engine/call.h"
#include "runtime/report/advice.h"

#define CUSAN_REPORT_MEMORY "_ZN3c1027reportMemoryUsageToProfilerEPvlmmNS_6DeviceE"

namespace cusan {

/// c10::reportMemoryUsageToProfiler. The change is negative for a release. The device's type is its lowest byte.
[[gnu::visibility("default")]] void reportTorchMemory(void* start, int64_t change, size_t allocated, size_t reserved,
                                                      uint16_t device) __asm__(CUSAN_REPORT_MEMORY);

void reportTorchMemory(void* start, int64_t change, size_t allocated, size_t reserved, uint16_t device) {
  constexpr uint8_t kCuda = 1;
  static std::atomic<void*> real;
  if (real == nullptr) {
    // Python loads it privately, where RTLD_NEXT does not look.
    void* library = dlopen("libc10.so", RTLD_LAZY | RTLD_NOLOAD);
    real = realDlsym(library != nullptr ? library : RTLD_NEXT, CUSAN_REPORT_MEMORY);
  }
  if (real != nullptr)
    reinterpret_cast<decltype(&reportTorchMemory)>(real.load())(start, change, allocated, reserved, device);
  if (static_cast<uint8_t>(device) != kCuda || !processStarted() || inForkedChild() || Call::inProgress()) return;
  Call call(Call::Counted::No);
  if (change < 0) return call.detector().allocations().removeTensor(reinterpret_cast<uintptr_t>(start));
  adviseForTorch();
  const Stack* stack = Stacks::scriptHere();
  call.detector().allocateTensor(Range::of(start, static_cast<uint64_t>(change)), stack);
}

}  // namespace cusan
